"""The `earshot` commands that look after an installation. Each returns its exit status."""

from argparse import Namespace
from contextlib import AsyncExitStack

from bot import restoring
from bot.app import open_app
from bot.checks import Check, examine
from bot.errors import Problem
from bot.frontends.plain import printable
from bot.language.locales import DEFAULT
from bot.policy import policy_of
from bot.settings import Settings
from bot.storage.backups import Backups, backups_in
from bot.storage.database import open_database
from bot.storage.sealing import Seal
from bot.storage.telegram_users import TelegramUsers


async def doctor(settings: Settings, arguments: Namespace) -> int:
    from bot.frontends.discord.survey import survey  # py-cord is slow to import

    async with AsyncExitStack() as stack:
        try:
            app = await stack.enter_async_context(open_app(settings))
        except Problem as problem:
            checks = [Check(False, str(problem))]
        else:
            checks = [*await survey(app), *await examine(app, DEFAULT, None)]
    for check in checks:
        print(printable(f"{'ok  ' if check.passed else 'FAIL'} {check.text}"))
    return int(not all(check.passed for check in checks))


async def policy(settings: Settings, arguments: Namespace) -> int:
    async with open_app(settings) as app:
        print(policy_of(app, arguments.language))
    return 0


async def backup(settings: Settings, arguments: Namespace) -> int:
    async with open_database(settings) as db:
        backups = Backups(db, settings, Seal(settings))
        path = await backups.make()
        await backups.ledger.ship()
    print(f"Backed up to {path}.\nCopy the whole folder, as a restore needs the ledger in it.\n{backups.key_advice}")
    return 0


async def restore(settings: Settings, arguments: Namespace) -> int:
    path = arguments.file or next(reversed(backups_in(settings.backups).values()), None)
    if path is None:
        raise Problem(f"{settings.backups} holds no backup. Name a .backup file, or set BACKUP_DIR.")
    done = await restoring.restore(settings, path, replace=arguments.replace, without_ledger=arguments.without_ledger)
    when = f"{done.backup.at:%Y-%m-%d %H:%M}"
    print(f"Restored the backup of {when} UTC. Later changes that the ledger repeated: {done.repeated}.")
    if done.reverted:
        print("These settings were changed after it, and the ledger holds no text. Have them set again:")
    for server_id, channel_id, name in done.reverted:
        where = f"in server {server_id}, channel {channel_id}" if channel_id else f"in server {server_id}"
        print(printable(f"  {name}, {where}, with /admin set" if server_id else f"  {name}, with /operator or /mcp"))
    return 0


async def users(settings: Settings, arguments: Namespace) -> int:
    async with open_database(settings) as db:
        known = TelegramUsers(db)
        if arguments.change != "list":
            await known.put(arguments.id, vars(arguments).get("tier"), suspended=arguments.change == "suspend")
        for user_id, standing in (await known.everyone()).items():
            if arguments.change == "list" or user_id == arguments.id:
                line = f"{user_id} {standing.tier} {'suspended' if standing.suspended else 'active'}"
                print(f"{line} linked" if await known.acting_as(user_id) > 0 else line)
    return 0
