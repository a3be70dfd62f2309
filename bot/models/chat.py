"""The chat model, with its retries and fallbacks."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from bot.models.providers import ModelFailed, Providers, Rejected
from bot.settings import Settings

log = logging.getLogger(__name__)

Json = dict[str, Any]
_MOST_TOKENS = 4000  # reasoning counts towards it
_MOST_CHARACTERS = 20_000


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
    def __init__(self, providers: Providers, settings: Settings, model: str) -> None:
        self._providers, self._retries = providers, settings.llm_retries
        self._models = [model, *settings.chat_fallback_models]

    def price(self, tokens_in: int, tokens_out: int) -> float | None:
        """In dollars, if litellm knows the model's."""
        return self._providers.price(self._models[0], tokens_in, tokens_out)

    async def complete(self, turns: list[Json], tools: Sequence[Json], so_far: Callable[[str], None]) -> Completion:
        """Streams to `so_far`, which is given the whole text each time: a retry starts it again."""
        for model in self._models:
            for attempt in range(1 + self._retries):
                await asyncio.sleep(0.5 * (2**attempt - 1))
                try:
                    return await self._stream(model, turns, tools, so_far)
                except ModelFailed as failure:
                    log.warning("The chat model failed. %s", failure)
                    if isinstance(failure, Rejected):
                        break
        raise ModelFailed("every chat model failed")

    async def _stream(
        self, model: str, turns: list[Json], tools: Sequence[Json], so_far: Callable[[str], None]
    ) -> Completion:
        text, calls = "", dict[int, ToolCall]()
        async with self._providers.calling(model) as (litellm, options):
            stream = await litellm.acompletion(
                messages=turns, tools=list(tools) or None, stream=True, max_tokens=_MOST_TOKENS, **options
            )
            async for chunk in stream:
                for delta in (choice.delta for choice in chunk.choices):
                    for part in delta.tool_calls or ():
                        call = calls.setdefault(part.index, ToolCall())
                        call.id, call.name = part.id or call.id, part.function.name or call.name
                        call.arguments += part.function.arguments or ""
                    if delta.content:
                        text += delta.content
                        so_far(text)
                if len(text) > _MOST_CHARACTERS:
                    break
        return Completion(text, tuple(calls.values()))
