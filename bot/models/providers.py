"""The way out to litellm: where each model is, how often it may be called, and what its failures mean."""

import asyncio
import logging
import os
import warnings
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from bot import metrics
from bot.errors import Problem
from bot.models.meter import Bill, Exhausted, Meter
from bot.options import Option, Options
from bot.pace import Pace
from bot.settings import Settings


class ModelFailed(Exception):
    """A model gave no usable reply."""


class Rejected(ModelFailed):
    """The provider refused the request itself, so repeating it would not help."""


class OverBudget(ModelFailed):
    """The call was not made, as it could have overrun a budget."""


class Abilities(BaseModel, frozen=True):
    """What litellm says of a model, with the operator's corrections."""

    vision: bool = False
    pdf: bool = False
    tools: bool = True
    context_tokens: int | None = Field(None, gt=0)
    temperature: float | None = Field(None, ge=0, le=2)
    extraction_temperature: float | None = Field(None, ge=0, le=2)


_IN_LITELLM = {
    "vision": "supports_vision",
    "pdf": "supports_pdf_input",
    "tools": "supports_function_calling",
    "context_tokens": "max_input_tokens",
}


def corrections(model: str) -> Option[dict[str, Any]]:
    """The operator's option for a model."""
    return Option(f"model {model}", dict[str, Any], {})


@dataclass(frozen=True)
class Call:
    litellm: Any
    options: dict[str, Any]
    bill: Bill
    cost: Callable[[int, int], float]

    def used(self, tokens_in: int, tokens_out: int) -> None:
        self.bill.tokens_in, self.bill.tokens_out = tokens_in, tokens_out
        self.bill.dollars = self.cost(tokens_in, tokens_out)


def load_litellm() -> Any:
    """It takes seconds, so do this off the event loop, and only if a model is configured."""
    # Otherwise the import itself goes online, and reads a `.env` of its own choosing.
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True", LITELLM_MODE="PRODUCTION"
    )
    warnings.filterwarnings("ignore", module="pydantic")  # about litellm's own types
    import litellm

    litellm.suppress_debug_info = litellm.drop_params = litellm.disable_hf_tokenizer_download = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return litellm


class Providers:
    def __init__(self, settings: Settings, meter: Meter, options: Options) -> None:
        self._litellm = load_litellm()
        self._settings, self._meter, self._chosen = settings, meter, options
        self._pace = Pace(settings.llm_requests_per_minute / 60, burst_seconds=10)
        self._named = [model for model in settings.models if not model.startswith("sentence-transformers/")]
        for model in self._named:
            self._options(model)

    @asynccontextmanager
    async def calling(
        self, model: str, most_in: int, most_out: int = 0, timeout: float | None = None
    ) -> AsyncIterator[Call]:
        """For a block that is paced, timed, held to the budgets by its most tokens, and fails as ModelFailed."""
        seconds, cost = timeout or self._settings.llm_timeout_seconds, partial(self._cost, model)
        options = {**self._options(model), "timeout": seconds, "max_retries": 0}
        try:
            async with self._meter.spending(model, cost(most_in, most_out)) as bill, asyncio.timeout(seconds):
                await self._pace.turn(seconds)
                call = Call(self._litellm, options, bill, cost)
                try:
                    yield call
                except Exception as error:
                    if not (bill.tokens_out or isinstance(error, self._litellm.Timeout)):
                        call.used(0, 0)  # it was turned down, or never arrived
                    raise
        except Exhausted:
            raise OverBudget("the monthly budget has run out") from None
        except Exception as error:
            metrics.MODEL_FAILURES.labels(model).inc()
            if isinstance(error, TimeoutError):
                raise Rejected(f"{model} took over {seconds:g} s") from None
            # A provider's own words are left out, as they can repeat the prompt.
            status = getattr(error, "status_code", 0)
            failure = Rejected if status in (400, 401, 403, 404, 413, 422) else ModelFailed
            raise failure(f"{model}: {type(error).__name__}" + (f" ({status})" if status else "")) from None

    def rehearse(self, model: str) -> None:
        """Sends nothing, but has litellm load the tokeniser and the types that would hold up its first call."""
        turns, usage = [{"role": "user", "content": "Hello"}], {"include_usage": True}
        with suppress(Exception):  # whatever is wrong, the first real call will report
            how = {"mock_response": "Hello", "stream": True, "stream_options": usage, **self._options(model)}
            list(self._litellm.completion(messages=turns, **how))

    def abilities(self, model: str) -> Abilities:
        known = self._known(model)
        listed = {ours: known[theirs] for ours, theirs in _IN_LITELLM.items() if known.get(theirs) is not None}
        return Abilities(**listed | self._chosen.of(corrections(model), 0))

    def price(self, model: str, tokens_in: int, tokens_out: int) -> float | None:
        prices = self._known(model)
        if not prices.get("input_cost_per_token"):  # litellm has 0 for some that are not free
            return None
        return float(tokens_in * prices["input_cost_per_token"] + tokens_out * prices.get("output_cost_per_token", 0))

    def recipient(self, model: str) -> str:
        """Who gets the text that is sent to a model."""
        return urlsplit(self._options(model).get("api_base", "")).hostname or self._provider(model)

    def _cost(self, model: str, tokens_in: int, tokens_out: int) -> float:
        price = self.price(model, tokens_in, tokens_out)
        return (tokens_in + tokens_out) * self._settings.unpriced_dollars_per_million / 1e6 if price is None else price

    def _known(self, model: str) -> dict[str, Any]:
        return self._litellm.model_cost.get(model) or self._litellm.model_cost.get(model.partition("/")[2]) or {}

    def _options(self, model: str) -> dict[str, Any]:
        settings = self._settings
        provider = self._provider(model)
        options: dict[str, Any] = {"model": model if model.startswith(f"{provider}/") else f"{provider}/{model}"}
        # Another provider's model, such as a fallback, must not be sent this server's address or key.
        if provider == self._provider([*self._named, model][0]):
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
