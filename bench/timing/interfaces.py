"""Each way to reach the running bot. All take a line as the terminal would, and time it until the reply is whole."""

import asyncio
import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from mcp import Client

from bench.timing.server import Raw
from bot.cog import PersonId
from bot.declarations import Command
from bot.language.locales import DEFAULT
from bot.language.markdown import MESSAGE_LINK
from bot.messages import Attachment
from tests.loopback.discord import Discord, until
from tests.loopback.telegram import Telegram

_QUIET, _QUIET_IF_FULL = 0.04, 0.3  # seconds with no further part or edit
_TAB = "<tab>"


@dataclass(frozen=True)
class Heard:
    text: str
    milliseconds: float


class Interface(Protocol):
    async def type(self, line: str) -> Heard: ...

    async def press(self, label: str) -> Heard:
        """The first button of the last reply that starts with these words."""


async def _whole(began: float, parts: Callable[[], list[Raw]], key: str, quiet: float = _QUIET) -> Heard:
    """A long reply comes in parts, and one that the model writes is edited once more when it is complete."""
    await until(parts, 120)
    seen, at = "", time.perf_counter()
    while time.perf_counter() - at < max(quiet, _QUIET_IF_FULL * (len(parts()[-1].get(key, "")) > 1500)):
        if (now := repr(parts())) != seen:
            seen, at = now, time.perf_counter()
        await asyncio.sleep(0.005)
    return Heard("\n".join(part.get(key, "") for part in parts()), (at - began) * 1000)


@dataclass
class OnDiscord:
    discord: Discord
    commands: Mapping[str, Command]
    person: Raw
    where: Raw | None  # None for a DM
    _last: list[Raw] = field(default_factory=list)

    async def type(self, line: str) -> Heard:
        discord, began = self.discord, time.perf_counter()
        if not line.startswith("/"):
            message = discord.say_to_bot(self.person, line, self.where)
            return await self._reply(began, lambda: discord.replies_to(message))
        command = next(command for name, command in self.commands.items() if f"{line} ".startswith(f"/{name} "))
        if command.on_message:
            [(channel, id_)] = MESSAGE_LINK.findall(line)
            target = {"id": id_, "channel_id": channel, "guild_id": discord.guilds[0].id}
            return await self._after(began, await discord.menu(self.person, command.describe(DEFAULT), target))
        options = self._options(command, line.removesuffix(_TAB))
        if line.endswith(_TAB):
            offered = await discord.suggestions(self.person, command.name, self.where, **options)
            return Heard("\n".join(offered), (time.perf_counter() - began) * 1000)
        return await self._after(began, await discord.command(self.person, command.name, self.where, **options))

    async def press(self, label: str, typed: str = "") -> Heard:
        post, began = self._last[-1], time.perf_counter()
        label = _starting(label, [button["label"] for row in post["components"] for button in row["components"]])
        if typed:
            return await self._after(began, await self.discord.fill_in(self.person, post, label, typed, self.where))
        return await self._after(began, await self.discord.press(self.person, post, label, self.where))

    def _options(self, command: Command, line: str) -> dict[str, Any]:
        members = self.discord.guilds[0].members
        readers = {int: int, bool: json.loads, PersonId: lambda id_: members[id_]["user"], Attachment: self._attach}
        kinds = {argument.name: readers.get(argument.type, str) for argument in command.arguments}
        _, *given = re.split(rf" ({'|'.join(kinds)}):", line) if kinds else [line]
        return {name: kinds[name](value) for name, value in zip(given[::2], given[1::2], strict=True)}

    def _attach(self, path: str) -> Raw:
        return self.discord.attach(*_file(path))

    async def _after(self, began: float, first: Raw) -> Heard:
        token = first["token"]
        return await self._reply(began, lambda: [post for post in self.discord.posts if post.get("token") == token])

    async def _reply(self, began: float, parts: Callable[[], list[Raw]]) -> Heard:
        heard, self._last = await _whole(began, parts, "content"), parts()
        return heard


@dataclass
class OnTelegram:
    telegram: Telegram
    person: Raw

    async def type(self, line: str) -> Heard:
        telegram, count, began = self.telegram, len(self.telegram.sent), time.perf_counter()
        if file := re.search(r" file:(\S+)", line):
            name, content = _file(file[1])
            document = telegram.upload(name, content, file_name=name)
            telegram.say(self.person, caption=line.replace(file[0], ""), document=document)
        else:
            telegram.say(self.person, line)
        return await _whole(began, lambda: telegram.sent[count:], "html", _until_its_file(line))

    async def press(self, label: str) -> Heard:
        message = next(message for message in reversed(self.telegram.sent) if "reply_markup" in message)
        labels = [key["text"] for row in message["reply_markup"]["inline_keyboard"] for key in row]
        began = time.perf_counter()
        first = await self.telegram.press(self.person, message, _starting(label, labels))
        return await _whole(
            began, lambda: self.telegram.sent[self.telegram.sent.index(first) :], "text", _until_its_file(label)
        )


@dataclass
class InTheTerminal:
    """`earshot chat`, through pipes."""

    process: asyncio.subprocess.Process
    _last: str = ""

    async def prompt(self) -> str:
        """All that is printed until the next."""
        printed = bytearray()
        while not printed.endswith(b"\n\n> "):
            if not (piece := await self.process.stdout.read(1 << 20)):
                raise SystemExit("earshot chat ended")
            printed += piece
        return printed.decode()

    async def type(self, line: str) -> Heard:
        began = time.perf_counter()
        self.process.stdin.write(f"{line}\n".encode())
        self._last = (await self.prompt()).partition("\n")[2]  # it repeats the line
        return Heard(self._last, (time.perf_counter() - began) * 1000)

    async def press(self, label: str) -> Heard:
        offer = self._last.splitlines()[-3].partition(": ")[2]
        return await self.type(_starting(label, offer.split(" / ")))


@dataclass
class OverMcp:
    client: Client

    async def type(self, line: str) -> Heard:
        """A tool and, if it takes one, `argument:value`."""
        (tool, _, rest), began = line.partition(" "), time.perf_counter()
        result = await self.client.call_tool(tool, dict([rest.split(":", 1)] if rest else []))
        return Heard(result.content[0].text, (time.perf_counter() - began) * 1000)

    async def press(self, label: str) -> Heard:
        raise LookupError("MCP has no buttons")


def _until_its_file(request: str) -> float:
    """On Telegram, a file follows the text."""
    return 1 if "export" in request.lower() else 2 * _QUIET


def _file(path: str) -> tuple[str, bytes]:
    return Path(path).name, Path(path).read_bytes()


def _starting(words: str, labels: list[str]) -> str:
    if found := next((label for label in labels if label.startswith(words)), None):
        return found
    raise LookupError(f"no button starts with {words!r}, of {labels}")
