"""Times the start, every feature through each interface, and large deletions, on a copy of an archive.

`bench scale` makes the archive. The local chain needs npm the first time.
"""

import argparse
import asyncio
import json
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from bench.running import WORK
from bench.timing.deleting import delete_much
from bench.timing.inputs import Inputs
from bench.timing.interfaces import Interface, InTheTerminal, OnDiscord, OnTelegram, OverMcp
from bench.timing.outside import stand_ins
from bench.timing.server import Server, copy_of, live_in, mirror
from bench.timing.stories import Timed, left_out, report, tell
from bot.app import open_app
from bot.files import ROOT
from bot.settings import Settings, read
from bot.storage.database import open_database
from tests.loopback.discord import Discord, until
from tests.loopback.telegram import Telegram, person
from tests.process import earshot, started
from tests.samples import pdf_of

_ON_THE_STAND_INS = (sys.executable, "-m", "bench.timing.earshot")
_WARM_UP = ("ask", "Who fixed the login page?")  # fills the caches of bytecode and of the router
_COMMUNITY = ("companion", "fun", "helpdesk", "levels")
_PLAIN = {"ENV_FILE": os.devnull, "DATABASE_URL": "", "CHAT_MODEL": "", "PYTHONPATH": ROOT, "HEALTH_PORT": 0}
_PLAIN |= {"REQUESTS_PER_MINUTE": 100_000, "BACKUP_EVERY_HOURS": 0, "TELEGRAM_ENROLMENT": "open"}
_PLAIN |= {"PYTHONDONTWRITEBYTECODE": ""}


@dataclass(frozen=True)
class Bench:
    server: Server
    owner: OnDiscord
    telegram: OnTelegram
    inputs: Inputs

    @asynccontextmanager
    async def bot(self, title: str, **how: Any) -> AsyncIterator[None]:
        """Started with Postgres stopped. It has started once it has replied to a command."""
        gateway, began = self.owner.discord.gateway, time.monotonic()
        before = gateway.identifies
        async with started("run", **how) as bot:
            log = asyncio.create_task(bot.stderr.read())
            await until(lambda: gateway.identifies > before or log.done(), 120)
            if not log.done():
                await self.owner.type("/help")
                print(f"Start, {title}: {time.monotonic() - began:.1f} s")
                yield
        if b"Traceback" in await log or gateway.identifies == before:
            raise SystemExit(log.result().decode())

    async def settled(self) -> None:
        """After a start, the bot goes once over every channel."""
        calls = self.owner.discord.rest.calls
        await until(lambda: any(f"{self.server.lobby['id']}/threads/archived" in c.path for c in calls[-50:]), 300)
        calls.clear()

    async def starts(self, settings: dict[str, Any], model: dict[str, Any]) -> None:
        await earshot(*_WARM_UP, **settings)
        async with self.bot("with the defaults", **settings):
            pass
        await earshot(*_WARM_UP, **settings | model)
        async with self.bot("with a chat model", **settings | model):
            pass
        for command in ("ask", "search", "doctor", "policy"):
            question, began = [self.inputs.draw()["said"]] * (command in ("ask", "search")), time.monotonic()
            await earshot(command, *(["--", *question] if question else []), **settings)
            print(f"`earshot {command}`, from start to end: {time.monotonic() - began:.1f} s")

    async def operate(self) -> None:
        """The operator's commands that hold up or stop the rest."""
        gateway = self.owner.discord.gateway
        before, self.owner.discord.seconds_for_a_command = gateway.identifies, 300
        for command in ("reload", "backup", "restart"):
            heard = await self.owner.type(f"/operator {command}")
            print(f"/operator {command}: {heard.milliseconds:.0f} ms, to say {heard.text[:30]!r}")
        began = time.monotonic()
        await until(lambda: gateway.identifies > before, 120)
        await self.owner.type("/help")
        print(f"From there until a command is answered: {time.monotonic() - began:.1f} s")

    async def interfaces(self, stack: AsyncExitStack, settings: dict[str, Any]) -> dict[str, Interface]:
        owner = self.owner
        for cog in _COMMUNITY:
            await owner.type(f"/admin set setting:{cog} value:on")
        steps = [code := await owner.type("/telegram link")]
        steps += [await self.telegram.type(re.search("`(.+?)`", code.text)[1]), await self.telegram.press("It is mine")]
        print("The steps of linking Telegram:", ", ".join(f"{step.milliseconds:.0f} ms" for step in steps))
        began = time.monotonic()
        terminal = InTheTerminal(await stack.enter_async_context(started("chat", **settings)))
        stack.callback(asyncio.create_task(terminal.process.stderr.read()).cancel)
        await terminal.prompt()
        print(f"`earshot chat` beside it, until its prompt: {time.monotonic() - began:.1f} s")
        await asyncio.sleep(4)  # while it loads web3.py and the MCP server, which would take a core from the bot
        await owner.type("/token")
        url, token = re.search(r"<(\S+)>.*Bearer (\w+)", (await owner.press("New token")).text, re.DOTALL).groups()
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)
        transport = streamable_http_client(url, http_client=await stack.enter_async_context(http))
        mcp = OverMcp(await stack.enter_async_context(Client(transport)))
        stack.push_async_callback(owner.type, "/telegram unlink")
        dm = replace(owner, where=None)
        return {"channel": owner, "dm": dm, "telegram": self.telegram, "terminal": terminal, "mcp": mcp}

    async def every_feature(self, settings: dict[str, Any], values: dict[str, str], rounds: int) -> list[Timed]:
        await self.settled()
        guild, timed, has_model = self.server.guild, defaultdict(list), "LLM_BASE_URL" in settings
        post = guild.forum_post(guild.owner, self.server.forum, "Help", *self.inputs.paragraphs(1))
        solution = guild.post(guild.owner, post, *self.inputs.paragraphs(1))
        values = values | {"solution": f"https://discord.com/channels/{guild.id}/{post['id']}/{solution['id']}"}
        async with AsyncExitStack() as stack:
            interfaces = await self.interfaces(stack, settings) | {"post": replace(self.owner, where=post)}
            for name, interface in [*interfaces.items()] * rounds:
                title = "discord" if isinstance(interface, OnDiscord) else name
                timed[title] += await tell(interface, name, self.inputs, values, has_model=has_model)
        for title, each in timed.items():
            report(title, each)
        return [one for each in timed.values() for one in each]


def files(folder: Path, server: Server, inputs: Inputs) -> dict[str, str]:
    """A PDF of 20 pages, and every member's XP."""
    document, table = folder / "notes.pdf", folder / "xp.csv"
    pages = [[re.sub(r"[^a-zA-Z ]", "", text)[:90] for text in inputs.paragraphs(45)] for _ in range(20)]
    document.write_bytes(pdf_of(pages))
    table.write_text("\n".join(["id,xp", *(f"{id_},{int(id_) % 99_991}" for id_ in server.guild.members)]))
    return {"document": str(document), "table": str(table)}


async def run(data_dir: Path, seed: int, rounds: int) -> list[Timed]:
    os.environ.update({name: str(value) for name, value in _PLAIN.items()}, DATA_DIR=str(data_dir))
    async with AsyncExitStack() as stack:
        discord, telegram = [await stack.enter_async_context(kind().open()) for kind in (Discord, Telegram)]
        async with open_database(read(Settings)) as db:
            await live_in(db)
            server, inputs = await mirror(db, discord), await Inputs.of(db, seed)
            outside = await stack.enter_async_context(stand_ins(inputs.paragraphs(200)))
            with patch.dict(
                os.environ, {name: str(value) for name, value in (outside.settings | telegram.settings).items()}
            ):
                async with open_app(read(Settings)) as app:
                    commands = app.declared.commands
        print(f"In no story: {', '.join(left_out(commands))}")
        owner = OnDiscord(discord, commands, server.guild.owner, server.lobby)
        bench = Bench(server, owner, OnTelegram(telegram, person(1, "Tom")), inputs)
        values = outside.values | files(data_dir, server, inputs)
        values |= {"role": server.role["id"], "forum": server.forum["id"]}
        await bench.starts(plain := discord.settings | server.settings, outside.with_a_model)
        everything = plain | telegram.settings | outside.settings | {"program": _ON_THE_STAND_INS}
        for model in ({}, outside.with_a_model):  # each set of cogs has a router of its own
            await earshot(*_WARM_UP, **everything | model)
        async with bench.bot("with every cog, Telegram and a chat model", **everything | outside.with_a_model):
            timed = await bench.every_feature(everything | outside.with_a_model, values, rounds)
        async with bench.bot("with every cog and Telegram", **everything):
            timed += await bench.every_feature(everything, values, rounds)
            async with open_database(read(Settings)) as db:
                await delete_much(db, server, owner, inputs)
            await bench.operate()
        return timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=int, help="the archive's size")
    parser.add_argument("--seed", type=int, default=0, help="for the inputs")
    parser.add_argument("--rounds", type=int, default=1, help="how often each story is told")
    arguments = parser.parse_args()
    with copy_of(arguments.messages) as data_dir:
        timed = asyncio.run(run(data_dir, arguments.seed, arguments.rounds))
    path = WORK / f"features-{arguments.messages}.jsonl"
    path.write_text("".join(f"{json.dumps(asdict(one))}\n" for one in timed))
    print(f"Every request, reply and time is in {path}")


if __name__ == "__main__":
    main()
