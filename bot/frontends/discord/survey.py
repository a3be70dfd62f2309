"""Looks at Discord for `earshot doctor`, by its HTTP API alone, so that it can run beside the bot."""

from bot.access.directory import Raw
from bot.access.shards import Shards
from bot.app import App
from bot.checks import Check
from bot.contracts import Gone, Hidden, Unavailable
from bot.errors import Problem
from bot.frontends.discord.connection import PORTAL, Connection, invite_link

# Each has one flag for a verified application, and another for one that is too small to need review.
_INTENTS = {"Server Members": 1 << 14 | 1 << 15, "Message Content": 1 << 18 | 1 << 19}
_SERVERS_A_PAGE = 200


async def survey(app: App) -> list[Check]:
    """Also fills the directory with the servers, as far as they concern the bot's own permissions."""
    if not app.settings.discord_token:
        fix = f"DISCORD_TOKEN is not set. Get one under Bot at {PORTAL}, and give it to `earshot setup`."
        return [] if app.settings.telegram_token else [Check(False, fix)]
    connection = Connection(str(app.settings.discord_api_url), Shards(), lambda *event: None, lambda shard: None)
    try:
        await connection.log_in(app.settings.discord_token.get_secret_value())
        application, me = await connection.call("GET", "/applications/@me"), await connection.call("GET", "/users/@me")
        checks = [Check(True, f"Discord accepts the token, as {me['username']}.")]
        for name, flags in _INTENTS.items():
            is_on = bool(application.get("flags", 0) & flags)
            checks.append(
                Check(is_on, f"The {name} intent is " + ("on." if is_on else f"off. Turn it on under Bot at {PORTAL}."))
            )
        app.directory.apply("READY", {"user": me})
        for server_id in await _server_ids(connection):
            app.directory.apply("GUILD_CREATE", await _server(connection, server_id, me["id"]))
        if not app.directory.servers:
            checks.append(Check(False, f"The bot is in no server. Add it at {invite_link(application['id'])}"))
    except Problem as problem:
        return [Check(False, str(problem))]
    except (Hidden, Gone, Unavailable) as error:
        return [Check(False, f"Discord did not answer ({error}). Check the network, and try again.")]
    finally:
        await connection.close()
    return checks


async def _server_ids(connection: Connection) -> list[str]:
    ids: list[str] = []
    while True:
        query = {"limit": _SERVERS_A_PAGE, **({"after": ids[-1]} if ids else {})}
        page = await connection.call("GET", "/users/@me/guilds", query=query)
        ids += [server["id"] for server in page]
        if len(page) < _SERVERS_A_PAGE:
            return ids


async def _server(connection: Connection, server_id: str, bot_id: str) -> Raw:
    server = await connection.call("GET", "/guilds/{guild_id}", guild_id=server_id)
    channels = await connection.call("GET", "/guilds/{guild_id}/channels", guild_id=server_id)
    bot = await connection.call("GET", "/guilds/{guild_id}/members/{user_id}", guild_id=server_id, user_id=bot_id)
    return {**server, "channels": channels, "members": [bot]}
