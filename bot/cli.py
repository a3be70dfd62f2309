"""The `earshot` command: its arguments, its log and how it ends."""

import argparse
import asyncio
import gc
import io
import os
import signal
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

from bot import __version__, logs
from bot.errors import RESTART, Problem, first_line
from bot.messages import LAST_ID


def _channel_id(text: str, what: str = "a channel id") -> int:
    if not (text.isdecimal() and 0 < int(text) <= LAST_ID):
        raise argparse.ArgumentTypeError(f"{text!r} is not {what}")
    return int(text)


def _user_id(text: str) -> int:
    return _channel_id(text, "a Telegram id; the bot tells a newcomer theirs")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date; write it as YYYY-MM-DD") from None


def parser() -> argparse.ArgumentParser:
    earshot = argparse.ArgumentParser(
        "earshot",
        description="A Discord server's memory. With no command, it runs the bot, or the sample if no token is set.",
    )
    earshot.add_argument("--version", action="version", version=f"earshot {__version__}")
    commands = earshot.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, does: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")

    command("setup", "ask for a token and a model, check them and write .env")
    command("run", "run the bot")
    chat = command("chat", "talk to the archive in the terminal")
    chat.add_argument("--sample", action="store_true", help="use the sample server, as an empty archive does")
    load = command("import", "import DiscordChatExporter JSON")
    load.add_argument("--no-embed", action="store_true", help="return once the messages can be found by their words")
    load.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    reread = command("backfill", "read archived history for decisions and asks, after an estimate")
    reread.add_argument("--since", required=True, type=_day, metavar="DATE", help="the first day, as YYYY-MM-DD")
    reread.add_argument("--until", type=_day, metavar="DATE", help="the last day")
    reread.add_argument("--yes", action="store_true", help="do not ask before spending")
    search = command("search", "list the evidence for a question")
    search.add_argument("--fast", action="store_true", help="skip reranking")
    search.add_argument("--channel", action="append", type=_channel_id, metavar="ID", help="only there; repeatable")
    ask = command("ask", "answer a question")
    ask.add_argument("--dry-run", action="store_true", help="only name the cog that the words route to")
    command("doctor", "check the set-up, and say how to mend each fault")
    policy = command("policy", "write a privacy policy from the configuration")
    policy.add_argument("--language", choices=("en", "pt-BR"), default="en")
    command("backup", "make an encrypted backup now")
    restore = command("restore", "restore a backup, less all that has been deleted since")
    restore.add_argument("file", nargs="?", type=Path, metavar="FILE", help="by default, the newest in BACKUP_DIR")
    restore.add_argument("--replace", action="store_true", help="even though the database is not empty")
    restore.add_argument("--without-ledger", action="store_true", help="even though later deletions will be undone")
    users = command("users", "say who may use the bot on Telegram")
    changes = users.add_subparsers(dest="change", metavar="ACTION", required=True)
    add = changes.add_parser("add", help="let someone in, change their tier or end their suspension")
    add.add_argument("--tier", choices=("free", "paid"), help="their budget; a newcomer's is free")
    for change in (add, changes.add_parser("suspend", help="shut someone out, and keep their data")):
        change.add_argument("id", type=_user_id, metavar="ID", help="the number that the bot tells them")
    changes.add_parser("list", help="list them")
    for asking in (search, ask):
        asking.add_argument("--json", action="store_true", help="print one line of JSON for each question")
        asking.add_argument("question", nargs="+", metavar="QUESTION", help="or - for one a line from standard input")
    return earshot


def main() -> None:
    arguments = parser().parse_args()
    os.umask(0o077)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack some of people's characters
    # The models have threads of their own, and numpy's would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # at the usual 700, a fifth of the time that imports take goes on collecting
    logs.to_standard_error()
    environment = dict(os.environ)  # before `.env` is added to it
    try:
        if (status := asyncio.run(_run(arguments))) == RESTART:
            os.execve(sys.executable, sys.orig_argv, environment)
        sys.exit(status)
    except Problem as problem:
        sys.exit(f"earshot: {problem}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


async def _run(arguments: argparse.Namespace) -> int:
    # Imported here so that --help is instant.
    import psycopg

    from bot.frontends import shell
    from bot.models import Models
    from bot.settings import Settings, env_file, load_env_file, read

    task = asyncio.current_task()
    assert task
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is not signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
    if arguments.command != "setup" or env_file().exists():  # setup can make the file
        load_env_file()
    if arguments.command in (None, "run", "chat", "ask", "search"):
        Models.load_ahead()
    with suppress(asyncio.CancelledError):
        try:
            return await shell.COMMANDS[arguments.command](read(Settings), arguments)
        except psycopg.OperationalError as error:
            raise Problem(f"The database failed: {first_line(error)}. Check it, then run this again.") from None
    return 0 if arguments.command in (None, "run", "chat") else 130
