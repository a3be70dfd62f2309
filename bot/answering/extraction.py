"""Has the extraction model read messages and fill in lists. Nothing that it writes is trusted."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from bot.access.scope import Scope
from bot.answering.evidence import Evidence, show
from bot.contracts import Findings
from bot.files import prompt
from bot.language.markdown import CONTROLS
from bot.messages import Message, storable
from bot.models.providers import ModelFailed

if TYPE_CHECKING:
    from bot.app import App

_LONGEST_LINE = 240
_MOST_ITEMS = 30


class Unusable(ModelFailed):
    """The model replied, but not with the JSON that it was asked for."""


@dataclass(frozen=True)
class Extracted:
    evidence: Evidence
    lists: Mapping[str, Any]

    def items(self, name: str, kind: type[BaseModel]) -> list[Any]:
        """One bad item does not spoil the others."""
        found, valid = self.lists.get(name), []
        for item in found[:_MOST_ITEMS] if isinstance(found, list) else ():
            with suppress(ValidationError):
                valid.append(kind.model_validate(item))
        return valid

    def message(self, number: int | None) -> Message | None:
        messages = self.evidence.messages
        return messages[number - 1] if number and 0 < number <= len(messages) else None

    def line(self, text: str) -> str:
        """The model's words, as one short line with no link that the messages lack."""
        text = CONTROLS.sub("", " ".join(storable(text).replace(self.evidence.fence, "").split()))
        if len(text) > _LONGEST_LINE:
            text = text[:_LONGEST_LINE].rpartition(" ")[0] + " …"
        return self.evidence.links.only(text)


def size(message: Message) -> int:
    """About how many characters it adds to a prompt."""
    return min(len(message.text), 1000) + len(message.author) + 45


def in_batches(messages: Iterable[Message], characters: int) -> list[list[Message]]:
    """In the order given, each with as many as fit in a prompt of that size."""
    batches, room = list[list[Message]](), 0
    for message in messages:
        if size(message) > room:
            batches.append([])
            room = characters
        batches[-1].append(message)
        room -= size(message)
    return batches


async def extract(app: "App", scope: Scope, messages: Sequence[Message], tasks: str) -> Extracted:
    """Raises ModelFailed."""
    if app.models.extraction is None:
        raise ModelFailed("no extraction model is set")
    evidence, replies = Evidence("", app.settings.answer_timezone), {m.id: m.reply_to for m in messages if m.reply_to}
    lines = evidence.add(await show(app.reader, scope, messages), 10**9, Findings(prompts=replies))
    instructions = prompt("extract").format(fence=evidence.fence, tasks=tasks)
    written = await app.models.extraction.ask(instructions, evidence.fenced(lines))
    with suppress(ValueError, RecursionError):
        if found := re.search(r"\{.*\}", written, re.DOTALL):  # models like to wrap JSON in a code block
            return Extracted(evidence, json.loads(found[0]))
    raise Unusable("the extraction model wrote no JSON object")
