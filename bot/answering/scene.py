"""The talk around a question, for a model that takes part in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.access.scope import Scope
from bot.answering.evidence import Evidence, show
from bot.contracts import Findings
from bot.language.markdown import excerpt
from bot.language.question import QuestionReader
from bot.messages import Message
from bot.turn import Passage

_ROOM = 24_000
_LONGEST_ASIDE = 500


@dataclass(frozen=True)
class Scene(Passage):
    """What a `@context` may give besides evidence. Its `text` cannot be cited, and its `label` heads the talk."""

    talk: tuple[Message, ...] = ()  # oldest first

    @property
    def asides(self) -> list[Message]:
        """The bot's posts and the questions put to it, which explain the talk and are never evidence."""
        return [message for message in self.talk if not message.text]

    async def lines(
        self, reader: QuestionReader, scope: Scope, evidence: Evidence, about: Findings, pointed_at: Sequence[int] = ()
    ) -> str:
        """Adds what people said to the evidence, and returns the whole scene as the model is to read it."""
        lines = [self.text, self.label]
        about = replace(about, prompts={**about.prompts, **{m.id: m.reply_to for m in self.talk if m.reply_to}})
        asides = await reader.with_channel_names(scope, [message.unkept for message in self.talk])
        shown = {one.message.id: one for one in await show(reader, scope, self.talk)}
        for message, aside in zip(self.talk, asides, strict=True):
            if message.id in shown and message.text:
                lines.append(evidence.add([shown[message.id]], _ROOM, about, pointed_at))
            elif message.id in shown:
                who = "You" if message.by_program else f"{message.author}, to you"
                if message.id in pointed_at:
                    who += ", the asker points here"
                lines.append(" ".join(f"- {who}: {excerpt(aside, '', _LONGEST_ASIDE)}".split()))
        return "\n".join(filter(None, lines))
