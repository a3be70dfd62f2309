"""`earshot setup`: asks for a token and perhaps a model, checks them, and writes `.env`."""

import os
import sys
from argparse import Namespace
from collections.abc import AsyncIterator
from getpass import getpass

from dotenv import set_key

from bot.app import open_app
from bot.checks import Check, greet
from bot.errors import Problem
from bot.files import ROOT, replace_file
from bot.frontends.console import lines
from bot.frontends.plain import printable
from bot.models.providers import ModelFailed
from bot.settings import Settings, env_file, env_text, read

_TOKEN = "The bot's token, from Bot at https://discord.com/developers/applications"
_MODEL = "A chat model, such as openai/gpt-4o-mini. Without one, answers are quotes"
_ADDRESS = "Its address, only for a server of your own, such as http://localhost:8080/v1"
_KEY = "Its API key, if it needs one"


async def setup(settings: Settings, arguments: Namespace) -> int:
    from bot.frontends.discord.survey import survey  # py-cord is slow to import

    typed, given = lines(), dict[str, str]()
    print("Press Enter to leave a setting as it is.")
    given |= await _ask(typed, "DISCORD_TOKEN", _TOKEN) | await _ask(typed, "CHAT_MODEL", _MODEL)
    if "CHAT_MODEL" in given:
        given |= await _ask(typed, "LLM_BASE_URL", _ADDRESS) | await _ask(typed, "LLM_API_KEY", _KEY)
    os.environ.update(given)
    print("Checking…", flush=True)
    async with open_app(read(Settings)) as app:
        token, *advice = await survey(app) or [Check(True, "There is no Discord token, so only Telegram will run.")]
        if not token.passed:
            raise Problem(f"{token.text} Nothing was written.")
        try:
            if app.models.chat:
                await greet(app.models.chat)
        except ModelFailed as failure:
            raise Problem(
                f"The model failed ({failure}). Check its name, address and key. Nothing was written."
            ) from None
    _write(given)
    print(printable("\n".join([token.text, *(check.text for check in advice if not check.passed)])))
    print(f"Wrote {env_file()}. Start the bot with `earshot run`, or ./run_bot.sh in a checkout.")
    return 0


async def _ask(typed: AsyncIterator[str], name: str, question: str) -> dict[str, str]:
    if sys.stdin.isatty():  # nothing else is running, so these may block
        answer = (getpass if name.endswith(("TOKEN", "KEY")) else input)(f"{question}: ").strip()
    else:
        print(f"{question}:", flush=True)
        answer = await anext(typed, "")
    return {name: answer} if answer else {}


def _write(values: dict[str, str]) -> None:
    """Keeps the file's other lines, and makes it readable by its owner alone."""
    path, example = env_file(), ROOT / ".env.example"
    if path.exists() and not path.is_file():
        raise Problem(f"{path} is not a file. Point ENV_FILE at one.")
    try:
        replace_file(path, next((env_text(known) for known in (path, example) if known.exists()), "").encode())
        for name, value in values.items():
            set_key(path, name, value)
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}. Set ENV_FILE to a file of yours.") from None
