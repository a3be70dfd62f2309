"""Every optional cog, each on its loopback stand-in, and a chat model that takes no time."""

import json
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from bench.chain import WALLET, fill_wallet
from bot.finance.nodes import Nodes
from tests.loopback import artifacts
from tests.loopback.anvil import running_anvil
from tests.loopback.connected import Bank
from tests.loopback.defi import Defi
from tests.loopback.finance import Blockscout, Services
from tests.loopback.issuer import Issuer
from tests.loopback.langfuse import Langfuse
from tests.loopback.llm import Llm, calls, is_extraction, prompt_of
from tests.loopback.web import Outside
from tests.process import free_port

_ON = ("ACCOUNTS", "ALERTS", "MARKETS", "MCP", "SANDBOX", "WALLETS")


@dataclass(frozen=True)
class StandIns:
    settings: dict[str, Any]
    with_a_model: dict[str, Any]
    values: dict[str, str]  # for the requests


def _at_once(request: dict[str, Any]) -> Any:
    prompt = prompt_of(request)
    if is_extraction(request):
        return json.dumps({"points": [{"message": number, "text": "They talked it over"} for number in (1, 2, 3)]})
    if re.search(r"^\[1\] ", prompt, re.MULTILINE):
        return "That is what was said [1]."
    offered = [tool["function"]["name"] for tool in request.get("tools", ())]
    if "search_web" in offered and len(request["messages"]) == 2:
        return calls("search_web", query=prompt.rpartition("Question: ")[2])
    return "Nicely done."


@asynccontextmanager
async def stand_ins(paragraphs: Sequence[str]) -> AsyncIterator[StandIns]:
    """The web is made of the `paragraphs`. The wallet has 20 positions and a loan."""
    async with AsyncExitStack() as stack:
        web, services, issuer, langfuse, bank, llm = [
            await stack.enter_async_context(kind().open()) for kind in (Outside, Services, Issuer, Langfuse, Bank, Llm)
        ]
        llm.script, llm.reports_usage = _at_once, True
        web.hits = [(text[:40], f"{web.site}/page", text) for text in paragraphs[:10]]
        web.pages["page"] = "text/html", f"<html><body><article><p>{'</p><p>'.join(paragraphs)}</p></article>"
        defi = Defi(stack.enter_context(running_anvil(*artifacts.install())))
        services.explorer = Blockscout(defi.anvil)
        fill_wallet(defi)
        services.explorer.catch_up()
        port = free_port()
        settings = {name.upper(): "" for name in Nodes.model_fields} | {f"{cog}_ENABLED": "true" for cog in _ON}
        settings |= web.searxng | services.settings | defi.settings | services.relay("ethereum", defi.anvil)
        settings |= langfuse.settings | {"ACCOUNTS_NAME": "Acme", "ACCOUNTS_ISSUER": issuer.url}
        settings |= {"ACCOUNTS_CLIENT_ID": issuer.client_id, "ACCOUNTS_CLIENT_SECRET": issuer.client_secret}
        settings |= {"WEB_PORT": port, "PUBLIC_URL": f"http://127.0.0.1:{port}", "WEB_CACHE_SECONDS": 0}
        values = {"wallet": WALLET, "page": f"{web.site}/page", "bank": bank.url}
        yield StandIns(
            settings | {"MCP_PORT": free_port(), "MCP_KEY_PREFIXES": "bk_"},
            llm.settings | {"LLM_REQUESTS_PER_MINUTE": 100_000},
            values,
        )
