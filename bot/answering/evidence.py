"""The numbered messages that a model is shown, fenced off from its instructions."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

from bot.access.scope import Scope
from bot.contracts import Findings
from bot.language.links import KnownLinks
from bot.language.locales import DEFAULT
from bot.language.markdown import excerpt
from bot.language.question import QuestionReader
from bot.messages import Message
from bot.net.http import CouldNotRead
from bot.turn import Passage, Reply

_LONGEST_MESSAGE = 1000
_NUMBERING, _REPLY_NOTE = 9, 25  # about how many characters each adds to an entry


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
        Shown(message if text == message.text else replace(message, text=text), f"#{channels[message.channel_id].name}")
        for message, text in zip(messages, texts, strict=True)
        if message.channel_id in channels
    ]


class Evidence:
    def __init__(self, question: str, zone: tzinfo | None, locale: str = DEFAULT, asker: str = "") -> None:
        self._question, self._zone, self.locale, self.asker = question, zone, locale, asker
        self.fence = secrets.token_hex(8)
        self.items: list[Message | Passage] = []  # [1] is the first
        self.text = ""  # all that the model has been shown
        self.links = KnownLinks()  # those that it may repeat
        self.failures: list[CouldNotRead] = []  # of its tools

    @property
    def messages(self) -> list[Message]:
        return [item for item in self.items if isinstance(item, Message)]

    @property
    def passages(self) -> list[Passage]:
        return [item for item in self.items if isinstance(item, Passage)]

    def reply(self, text: str, cited: Sequence[Message | Passage] = ()) -> Reply:
        return reply_from(text, cited, self.items)

    def fenced(self, text: str) -> str:
        return f"<{self.fence}>\n{text}\n</{self.fence}>"

    def add(self, found: list[Shown], room: int, about: Findings, pointed_at: Iterable[int] = ()) -> str:
        """Numbers as many new messages as fit in `room` characters, and returns their lines."""
        numbers = {item.id: number for number, item in enumerate(self.items, 1) if isinstance(item, Message)}
        pointed_at, fitting = set(pointed_at), []
        for shown in found:
            message, is_pointed_at = shown.message, shown.message.id in pointed_at
            if message.id in numbers:
                continue
            share = room // len(pointed_at) - 200 if is_pointed_at else 0
            head, body = self._entry(shown, max(_LONGEST_MESSAGE, share), about, is_pointed_at)
            room -= len(head) + len(body) + _NUMBERING + (_REPLY_NOTE if message.id in about.prompts else 0)
            if room < 0:
                break
            self.items.append(message)
            self.links.learn(f"{message.url} {head} {body}")
            numbers[message.id] = len(self.items)
            fitting.append((message, head, body))
        lines = []
        for message, head, body in fitting:
            if (prompt := about.prompts.get(message.id, 0)) in numbers:
                is_a_guess = prompt not in (message.reply_to, message.channel_id)  # a thread has its starter's id
                head += f", {'perhaps ' if is_a_guess else ''}in reply to [{numbers[prompt]}]"
            lines.append(f"[{numbers[message.id]}] {head}: {body}")
        self.text += "\n".join(["", *lines])
        return "\n".join(lines)

    def add_passages(self, passages: Iterable[Passage], room: int) -> str:
        """Likewise. The last to fit is cut short."""
        lines = []
        for passage in passages:
            if room > _LONGEST_MESSAGE // 4 and passage not in self.items:
                self.items.append(passage)
                notes = {"outside": passage.outside, "the asker points here": passage.pointed_at}
                link = passage.url if passage.outside else ""
                head = ", ".join(filter(None, (passage.label, link, *(note for note in notes if notes[note]))))
                body = _indented(excerpt(passage.text, self._question, room))
                lines.append(f"[{len(self.items)}] {' '.join(head.split())}: {body}")
                room -= len(lines[-1])
                self.links.learn(" ".join((passage.url, lines[-1]) if passage.links is None else passage.links))
        self.text += "\n".join(["", *lines])
        return "\n".join(lines)

    def _entry(self, shown: Shown, size: int, about: Findings, pointed_at: bool) -> tuple[str, str]:
        message = shown.message
        notes = {"pinned": message.pinned, "trusted": message.id in about.trusted, "the asker points here": pointed_at}
        author = f"unknown author, forwarded by {message.author}" if message.forwarded else message.author
        where = f"{message.sent_at.astimezone(self._zone):%a %Y-%m-%d %H:%M} {shown.channel} {author}"
        head = ", ".join([" ".join(where.split()), *(note for note, holds in notes.items() if holds)])
        return head, _indented(excerpt(message.text, self._question, size))


def reply_from(text: str, cited: Sequence[Message | Passage], shown: Sequence[Message | Passage]) -> Reply:
    """A reply that cites some of the evidence, and has all that was `shown` among its sources."""

    def messages(items: Sequence[Message | Passage]) -> tuple[Message, ...]:
        held = (item if isinstance(item, Message) else item.message for item in items)
        return tuple({message.id: message for message in held if message}.values())

    passages = [item for item in shown if isinstance(item, Passage)]
    return Reply(
        text,
        messages(cited),
        messages(shown),
        tuple({passage.record for passage in passages if passage.record}),
        files=tuple(file for passage in passages for file in passage.files),
        outside=any(passage.outside for passage in passages),
        picture=next((passage.picture for passage in passages if passage.picture), ""),
    )


def _indented(text: str) -> str:
    """So that a line of it cannot pass for an entry of its own."""
    return "\n  ".join(line for line in text.splitlines() if line.strip())
