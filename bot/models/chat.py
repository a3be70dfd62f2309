"""The chat model, with its retries and fallbacks."""

import asyncio
import json
import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bot.messages import storable
from bot.models.providers import Abilities, ModelFailed, OverBudget, Providers, Rejected
from bot.settings import Settings

log = logging.getLogger(__name__)

Json = dict[str, Any]
_MOST_TOKENS = 4000  # reasoning counts towards it
_MOST_CHARACTERS = 20_000
_TOKENS_A_PICTURE = 3000
_NUL = re.compile(r"(\\\\)|\\u0000")  # or an escaped backslash, which starts no escape


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass(frozen=True)
class Completion:
    text: str
    calls: tuple[ToolCall, ...]


class Chat:
    def __init__(self, providers: Providers, settings: Settings, model: str, *, extracting: bool = False) -> None:
        self._providers, self._retries, self._extracting = providers, settings.llm_retries, extracting
        self.name, self._models = model, [model, *settings.chat_fallback_models]

    @property
    def abilities(self) -> Abilities:
        return self._providers.abilities(self.name)

    def price(self, tokens_in: int, tokens_out: int) -> float | None:
        """In dollars, if litellm knows the model's."""
        return self._providers.price(self.name, tokens_in, tokens_out)

    async def ask(self, instructions: str, given: str | list[Json]) -> str:
        """One reply, with no tools, and without any thinking that came before it. Raises ModelFailed."""
        turns: list[Json] = [{"role": "system", "content": instructions}, {"role": "user", "content": given}]
        return (await self.complete(turns, (), lambda text: None)).text.rpartition("</think>")[2]

    async def complete(
        self, turns: list[Json], tools: Sequence[Json], so_far: Callable[[str], None], **more: Any
    ) -> Completion:
        """Streams to `so_far`, which is given the whole text each time: a retry starts it again."""
        first: ModelFailed | None = None
        for model in self._models:
            for attempt in range(1 + self._retries):
                await asyncio.sleep(0.5 * (2**attempt - 1))
                try:
                    return await self._stream(model, turns, tools, so_far, more)
                except OverBudget:
                    raise
                except ModelFailed as failure:
                    first = first or failure
                    log.warning("The chat model failed. %s", failure)
                    if isinstance(failure, Rejected):
                        break
        raise ModelFailed(str(first))

    async def _stream(
        self, model: str, turns: list[Json], tools: Sequence[Json], so_far: Callable[[str], None], more: Json
    ) -> Completion:
        text, calls, abilities = "", dict[int, ToolCall](), self._providers.abilities(model)
        most_in, thought = _most_tokens([turns, tools]), 0
        async with self._providers.calling(model, most_in, _MOST_TOKENS) as call:
            call.used(most_in // 4, 0)  # a guess, which stands if it times out or breaks off
            stream = await call.litellm.acompletion(
                messages=turns,
                tools=list(tools) if tools and abilities.tools else None,
                temperature=abilities.extraction_temperature if self._extracting else abilities.temperature,
                stream=True,
                stream_options={"include_usage": True},
                max_tokens=_MOST_TOKENS,
                **call.options,
                **more,
            )
            async for chunk in stream:
                for delta in (choice.delta for choice in chunk.choices):
                    for part in delta.tool_calls or ():
                        made = calls.setdefault(part.index, ToolCall())
                        made.id, made.name = part.id or made.id, part.function.name or made.name
                        made.arguments += part.function.arguments or ""
                    thought += len(getattr(delta, "reasoning_content", None) or "")
                    if delta.content:
                        text += storable(delta.content)
                        so_far(text)
                call.used(most_in // 4, (len(text) + thought) // 4 + 1)
                with suppress(AttributeError):
                    call.used(chunk.usage.prompt_tokens, chunk.usage.completion_tokens)
                if len(text) > _MOST_CHARACTERS:
                    break
        return Completion(
            text, tuple(replace(made, arguments=_storable_json(made.arguments)) for made in calls.values())
        )


def _storable_json(text: str) -> str:
    """Its escapes can spell what `storable` keeps out."""
    with suppress(ValueError, RecursionError):
        text = _NUL.sub(r"\1", json.dumps(json.loads(text), ensure_ascii=False))
    return storable(text)


def _most_tokens(part: Any) -> int:
    """No tokeniser makes more tokens of a text than it has bytes."""
    if isinstance(part, dict) and part.get("type") in ("image_url", "file"):
        return _TOKENS_A_PICTURE if part["type"] == "image_url" else len(json.dumps(part)) // 4
    if isinstance(part, dict | list | tuple):
        return 4 + sum(map(_most_tokens, part.items() if isinstance(part, dict) else part))
    return len(str(part).encode(errors="replace"))
