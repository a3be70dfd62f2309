"""Has the cheap model pick what to do about something that was said, and the chat model write any reply."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, ValidationError

from bot.answering.evidence import Evidence
from bot.answering.scene import Scene
from bot.app import App
from bot.contracts import Findings
from bot.files import prompt
from bot.models.chat import Chat
from bot.options import PROMPT
from bot.turn import Manner, Passage, Reply, Request
from cogs.companion.gifs import REACTIONS

EMOJIS = ("👍", "❤️", "😂", "🎉", "🔥", "👀", "👏", "🙌", "🙏", "🤔", "😮", "😢", "💯", "👋", "🚀", "💪")


class Pick(BaseModel):
    action: Literal["reply", "react", "gif", "silence"] = "silence"
    emoji: str | None = None
    gif: str | None = None


@dataclass(frozen=True)
class Move:
    """What the bot would do. The `reply` has everything that a model was shown among its sources, whatever it is."""

    action: Literal["reply", "react", "gif", "silence"]
    reply: Reply
    choice: str = ""  # an emoji as a message holds it, or one of the reactions


async def pick(app: App, model: Chat, request: Request, scene: Scene, *, gifs: bool) -> Move:
    """Anything but a well-formed choice from the closed lists is silence. Raises ModelFailed."""
    evidence = Evidence("", request.now.tzinfo)
    lines = await scene.lines(app.reader, request.scope, evidence, Findings())
    instructions = [prompt("companion_ambient").format(fence=evidence.fence, emojis=" ".join(EMOJIS))]
    instructions += [prompt("companion_ambient_gif").format(reactions=", ".join(REACTIONS))] * gifs
    if behaviour := app.options.get(PROMPT, request.place):
        instructions.append(prompt("behaviour").format(behaviour=behaviour))
    written, picked = await model.ask("\n\n".join(instructions), evidence.fenced(lines)), Pick()
    with suppress(ValidationError):
        picked = Pick.model_validate_json("".join(re.findall(r"\{[^{}]*\}", written)[:1]))
    seen, server = Reply("", sources=scene.talk), app.directory.servers.get(request.place.server_id or 0)
    emojis = {emoji.rstrip("\ufe0f"): emoji for emoji in EMOJIS} | (server.life.emojis if server else {})
    match picked:
        case Pick(action="reply"):
            return Move("reply", seen)
        case Pick(action="react", emoji=str(name)) if emoji := emojis.get(name.strip(":\ufe0f")):
            return Move("react", seen, emoji)
        case Pick(action="gif", gif=str(reaction)) if gifs and reaction in REACTIONS:
            return Move("gif", seen, reaction)
    return Move("silence", seen)


async def write(app: App, model: Chat, request: Request, passages: list[Passage], manner: Manner) -> Reply | None:
    """As for any answer, but with no tools: nobody asked, so nobody's words may leave. Raises ModelFailed."""
    question = await app.reader.read(request)
    findings = await app.memory.find(request.scope, question, fast=True)
    manner = replace(manner, instructions=f"{manner.instructions}\n\n{prompt('companion_unasked')}", rounds=0)
    asking = await app.writer.prompt(request, question, findings, [], passages, manner, {})
    return (await app.writer.write(model, request, asking))[0]
