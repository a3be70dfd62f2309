"""The way out to litellm: where each model is, how often it may be called, and what its failures mean."""

import asyncio
import logging
import os
import time
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from bot.errors import Problem, first_line
from bot.settings import Settings


class ModelFailed(Exception):
    """A model gave no usable reply."""


class Rejected(ModelFailed):
    """The provider refused the request itself, so repeating it would not help."""


class Providers:
    """Importing litellm takes seconds, so make this off the event loop, and only if a model is configured."""

    def __init__(self, settings: Settings) -> None:
        # Otherwise the import itself goes online, and reads a `.env` of its own choosing.
        os.environ.update(
            LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True", LITELLM_MODE="PRODUCTION"
        )
        warnings.filterwarnings("ignore", module="pydantic")  # about litellm's own types
        import litellm

        litellm.suppress_debug_info = litellm.drop_params = litellm.disable_hf_tokenizer_download = True
        logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
        self._litellm: Any = litellm
        self._settings = settings
        self._next_call = 0.0
        self._named = list(filter(None, (settings.chat_model, settings.extraction_model, settings.embedding_model)))
        for model in (*self._named, *settings.chat_fallback_models):
            self._options(model)

    @asynccontextmanager
    async def calling(self, model: str, timeout: float | None = None) -> AsyncIterator[tuple[Any, dict[str, Any]]]:
        """Gives litellm and the model's options, for a block that is paced, timed and fails as ModelFailed."""
        seconds = timeout or self._settings.llm_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                await self._pace(seconds)
                yield self._litellm, {**self._options(model), "timeout": seconds, "max_retries": 0}
        except TimeoutError:
            raise Rejected(f"{model} took over {seconds:g} s") from None
        except Exception as error:
            failure = Rejected if getattr(error, "status_code", 0) in (400, 401, 403, 404, 413, 422) else ModelFailed
            raise failure(f"{model}: {first_line(error)[:200]}") from None

    def price(self, model: str, tokens_in: int, tokens_out: int) -> float | None:
        prices = self._litellm.model_cost.get(model) or self._litellm.model_cost.get(model.partition("/")[2]) or {}
        if "input_cost_per_token" not in prices:
            return None
        return float(tokens_in * prices["input_cost_per_token"] + tokens_out * prices.get("output_cost_per_token", 0))

    async def _pace(self, patience: float) -> None:
        """Spreads calls evenly, after a burst of ten seconds' worth."""
        now = time.monotonic()
        turn = max(self._next_call, now - 10)
        if turn - now > patience:
            raise TimeoutError
        self._next_call = turn + 60 / self._settings.llm_requests_per_minute
        await asyncio.sleep(turn - now)

    def _options(self, model: str) -> dict[str, Any]:
        settings = self._settings
        provider = self._provider(model)
        options: dict[str, Any] = {"model": model if model.startswith(f"{provider}/") else f"{provider}/{model}"}
        # Another provider's model, such as a fallback, must not be sent this server's address or key.
        if provider == self._provider(self._named[0]):
            if settings.llm_base_url:
                options.update(api_base=str(settings.llm_base_url).rstrip("/"), api_key=self._default_key(provider))
            if settings.llm_api_key:
                options["api_key"] = settings.llm_api_key.get_secret_value()
        return options

    def _default_key(self, provider: str) -> str | None:
        """A local server needs no key, but OpenAI's client insists on one."""
        return "none" if provider == "openai" and not os.environ.get("OPENAI_API_KEY") else None

    def _provider(self, model: str) -> str:
        prefix = model.partition("/")[0]
        if "/" in model and prefix in self._litellm.provider_list:
            return prefix
        if self._settings.llm_base_url:
            return "openai"
        try:
            return str(self._litellm.get_llm_provider(model)[1])
        except self._litellm.BadRequestError:
            raise Problem(
                f"The model {model!r} names no provider that litellm knows. "
                "Write it as provider/model, such as openai/gpt-4o-mini, or set LLM_BASE_URL."
            ) from None
