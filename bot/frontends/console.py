"""Reading lines and showing replies: with editing, history and Markdown at a terminal, and plainly through a pipe."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.patch_stdout import patch_stdout

from bot.frontends.plain import cited_links, printable, rendered
from bot.language.markdown import lines_of, parser
from bot.turn import File, Reply

_BLOCKS = ("blockquote", "fence", "heading", "list", "newline", "table")


async def lines() -> AsyncIterator[str]:
    """Standard input, read by a thread that cannot keep the process from ending."""
    loop, queue = asyncio.get_running_loop(), asyncio.Queue[str | None](1)

    def read() -> None:
        with open(0, encoding="utf-8-sig", errors="replace", closefd=False) as source:
            for line in source:
                asyncio.run_coroutine_threadsafe(queue.put(line), loop).result()
        asyncio.run_coroutine_threadsafe(queue.put(None), loop)

    threading.Thread(target=read, daemon=True).start()
    while (line := await queue.get()) is not None:
        yield line.strip()


class Console:
    def __init__(self, downloads: Path) -> None:
        self._downloads, self._is_terminal = downloads, sys.stdin.isatty() and sys.stdout.isatty()
        self._history, self._piped = InMemoryHistory(), lines()  # no file, which an erasure would not reach

    def recall(self, questions: Iterable[str]) -> None:
        for question in questions:
            self._history.append_string(printable(question))

    async def ask(self, prompt: str, offered: list[str], *, remembered: bool = True) -> str | None:
        """None at the end of the input. Tab completes what is `offered`."""
        if not self._is_terminal:
            print(printable(prompt), end="", flush=True)
            line = await anext(self._piped, None)
            is_echoed = remembered and not sys.stdin.isatty()  # so that the output reads as a conversation
            print(printable(line or "") if is_echoed else "")
            return line
        completer = WordCompleter(offered, ignore_case=True, sentence=True)
        session = PromptSession[str](history=self._history if remembered else None, completer=completer)
        try:
            with patch_stdout():  # a reminder may come while they type
                return (await session.prompt_async(prompt, complete_while_typing=False)).strip()
        except (EOFError, KeyboardInterrupt):
            return None

    def show(self, reply: Reply) -> None:
        saved = [file for file in reply.files if self._is_terminal or b"\0" in file.content]
        if self._is_terminal:
            from rich.console import Console as Screen  # slow to import
            from rich.markdown import Markdown

            shown = Markdown("")  # its own parser would make control characters of entities, and links of references
            shown.parsed = parser(*_BLOCKS).parse(_commonmark(printable(reply.text)))
            Screen().print(shown)
            for number, url in cited_links(reply).items():
                print(printable(f"[{number}] {url}"))
        else:
            print(rendered(replace(reply, files=tuple(file for file in reply.files if file not in saved))))
        for file in saved:
            print(printable(f"→ {self._save(file)}"))

    def _save(self, file: File) -> Path:
        self._downloads.mkdir(mode=0o700, parents=True, exist_ok=True)
        name = Path(Path(file.name).name or "file")
        numbered = (self._downloads / f"{name.stem}-{number}{name.suffix}" for number in count(2))
        path = next(path for path in chain([self._downloads / name], numbered) if not path.exists())
        path.write_bytes(file.content)
        return path


def _commonmark(text: str) -> str:
    """In Discord every line break counts, and a quote ends with its line."""
    forms = {"code": "```\n{}\n```\n", "quote": "\n> {}\n\n", "heading": "## {}\n"}
    return "".join(forms.get(line.kind, "{}  \n").format(line.text) for line in lines_of(text))
