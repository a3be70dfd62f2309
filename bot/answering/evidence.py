"""The numbered messages that a model is shown, fenced off from its instructions."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import tzinfo

from bot.access.scope import Scope
from bot.contracts import Findings
from bot.language.markdown import excerpt
from bot.language.question import QuestionReader
from bot.messages import Message

_LONGEST_MESSAGE = 1000


@dataclass(frozen=True)
class Shown:
    """A message as it reads under a scope."""

    message: Message
    channel: str


async def show(reader: QuestionReader, scope: Scope, messages: Iterable[Message]) -> list[Shown]:
    messages = list(messages)
    channels = await reader.channel_names(scope.narrowed({message.channel_id for message in messages}))
    texts = await reader.with_channel_names(scope, [message.text for message in messages])
    return [
        Shown(replace(message, text=text), f"#{channels[message.channel_id].name}")
        for message, text in zip(messages, texts, strict=True)
        if message.channel_id in channels
    ]


class Evidence:
    def __init__(self, question: str, zone: tzinfo | None) -> None:
        self._question, self._zone = question, zone
        self.fence = secrets.token_hex(8)
        self.messages: list[Message] = []  # [1] is the first
        self.text = ""  # all that the model has been shown

    def fenced(self, text: str) -> str:
        return f"<{self.fence}>\n{text}\n</{self.fence}>"

    def add(self, found: list[Shown], room: int, about: Findings, pointed_at: Iterable[int] = ()) -> str:
        """Numbers as many new messages as fit in `room` characters, and returns their lines."""
        numbers = {message.id: number for number, message in enumerate(self.messages, 1)}
        pointed_at, fitting = set(pointed_at), []
        for shown in found:
            message = shown.message
            if message.id not in numbers:
                size = (
                    max(_LONGEST_MESSAGE, room // len(pointed_at) - 200)
                    if message.id in pointed_at
                    else _LONGEST_MESSAGE
                )
                head, body = self._entry(shown, size, about, message.id in pointed_at)
                room -= len(head) + len(body) + 9 + 17 * (message.id in about.prompts)
                if room < 0:
                    break
                self.messages.append(message)
                numbers[message.id] = len(self.messages)
                fitting.append((message.id, head, body))
        lines = []
        for message_id, head, body in fitting:
            prompt = numbers.get(about.prompts.get(message_id, 0))
            lines.append(f"[{numbers[message_id]}] {head}{f', in reply to [{prompt}]' if prompt else ''}: {body}")
        self.text += "\n".join(["", *lines])
        return "\n".join(lines)

    def _entry(self, shown: Shown, size: int, about: Findings, pointed_at: bool) -> tuple[str, str]:
        message = shown.message
        notes = {"pinned": message.pinned, "trusted": message.id in about.trusted, "the asker points here": pointed_at}
        author = f"unknown author, forwarded by {message.author}" if message.forwarded else message.author
        where = f"{message.sent_at.astimezone(self._zone):%a %Y-%m-%d %H:%M} {shown.channel} {author}"
        head = ", ".join([" ".join(where.split()), *(note for note, holds in notes.items() if holds)])
        # Indented, a line of a message cannot pass for a message of its own.
        lines = excerpt(message.text, self._question, size).splitlines()
        return head, "\n  ".join(line for line in lines if line.strip())
