"""Counts what is used, and holds it to the budgets."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from bot import metrics
from bot.options import PERSON_BUDGET, SERVER_BUDGET, Options
from bot.settings import Settings
from bot.storage.database import Database
from bot.storage.people import People
from bot.storage.telegram_users import TelegramUsers

Payer = tuple[int, int]  # a server and an account, either of which may be 0 for "all"
_DOLLARS = "dollars"
_TAKE = """
    INSERT INTO spending AS old SELECT %(resource)s, %(server)s, %(account)s, %(month)s, %(amount)s
    WHERE %(amount)s <= %(limit)s ON CONFLICT (resource, server_id, account_id, month)
    DO UPDATE SET used = old.used + excluded.used WHERE old.used + excluded.used <= %(limit)s
"""


class Exhausted(Exception):
    """A monthly allowance has run out."""


@dataclass
class Tab:
    """Who pays for the work in hand, and what it has used so far."""

    feature: str
    server_id: int = 0
    account_id: int = 0
    model: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    tools: list[str] = field(default_factory=list)
    personal: bool = False  # it has drawn on something that is for the person's DMs alone
    confidential: bool = False  # and on their account with an outside service, so it is not even remembered


@dataclass
class Bill:
    """What one call used."""

    tokens_in: int = 0
    tokens_out: int = 0
    dollars: float = 0


_tab: ContextVar[Tab | None] = ContextVar("tab", default=None)


def current_tab() -> Tab:
    """Outside any request or `charging` block, the operator pays, and no budget applies."""
    return _tab.get() or Tab("background")


@contextmanager
def charging(feature: str, server_id: int | None = 0, account_id: int = 0) -> Iterator[Tab]:
    """Every model call inside the block, by whatever code, goes on this tab."""
    token = _tab.set(tab := Tab(feature, server_id or 0, account_id))
    try:
        yield tab
    finally:
        _tab.reset(token)


def this_month() -> date:
    return datetime.now(UTC).date().replace(day=1)


class Meter:
    def __init__(self, db: Database, people: People, options: Options, settings: Settings) -> None:
        self._db, self._people, self._options, self.settings = db, people, options, settings
        self._settling: set[asyncio.Task[None]] = set()

    async def aclose(self) -> None:
        """A call that was cancelled is still being booked, and needs the database until it is."""
        await asyncio.gather(*self._settling, return_exceptions=True)

    def budgets(self, server_id: int, account_id: int) -> dict[Payer, float]:
        """In dollars. A server's admins may lower the operator's, and never raise them."""
        most, budgets = self.settings.server_budget_dollars, {}
        if account_id:
            budgets[0, account_id] = self.settings.person_budget_dollars
        if server_id:
            own = self._options.of(SERVER_BUDGET, server_id)
            budgets[server_id, 0] = most if own is None else min(own, most)
        if server_id and account_id:
            each = self._options.of(PERSON_BUDGET, server_id)
            budgets[server_id, account_id] = most if each is None else each
        return budgets

    async def used(self, payer: Payer, resource: str = _DOLLARS) -> float:
        query = "SELECT used FROM spending WHERE (resource, server_id, account_id, month) = (%s, %s, %s, %s)"
        return float(await self._db.value(query, [resource, *payer, this_month()]) or 0)

    async def take(self, resource: str, amount: float, limits: Mapping[Payer, float]) -> None:
        """Takes from every allowance or, raising Exhausted, from none. Concurrent takers cannot overrun one."""
        async with self._db.transaction():
            for (server_id, account_id), limit in sorted(limits.items()):
                payer = {"resource": resource, "server": server_id, "account": account_id, "month": this_month()}
                if not await self._db.run(_TAKE, {**payer, "amount": float(amount), "limit": float(limit)}):
                    raise Exhausted

    @asynccontextmanager
    async def spending(self, model: str, most_dollars: float) -> AsyncIterator[Bill]:
        """Sets aside the most that a call could cost, and gives back what its bill leaves. Raises Exhausted."""
        tab, bill, month = current_tab(), Bill(), this_month()
        budgets = self.budgets(tab.server_id, tab.account_id)
        if tab.account_id and self.settings.telegram_token:
            budgets |= await self._by_tier(tab.account_id)
        if budgets:
            await self.take(_DOLLARS, most_dollars, budgets)
        try:
            yield bill
        finally:
            settling = asyncio.create_task(self._settle(tab, model, bill, sorted(budgets), month, most_dollars))
            self._settling.add(settling)
            settling.add_done_callback(self._settling.discard)
            await asyncio.shield(settling)

    async def count_tool(self, name: str) -> None:
        current_tab().tools.append(name)
        await self._record(current_tab(), "", name, Bill())

    async def _by_tier(self, account_id: int) -> dict[Payer, float]:
        """A tier is a budget. Linked accounts have the greater one, and both pay, so that relinking resets none."""
        users, settings = TelegramUsers(self._db), self.settings
        if (user_id := await users.behind(account_id)) is None:
            return {}
        standing = await users.standing(user_id)
        tiers = {"free": settings.telegram_free_dollars, "paid": settings.telegram_paid_dollars}
        most = tiers[standing.tier] if standing and not standing.suspended else 0
        most = max(most, settings.person_budget_dollars) if account_id > 0 else most
        return {(0, account_id): most, (0, -user_id): most}

    async def _settle(self, tab: Tab, model: str, bill: Bill, payers: list[Payer], month: date, held: float) -> None:
        query = """
            UPDATE spending SET used = greatest(0, used + %s)
            WHERE (resource, server_id, account_id, month) = (%s, %s, %s, %s)
        """
        for payer in payers:
            await self._db.run(query, [bill.dollars - held, _DOLLARS, *payer, month])
        if bill != Bill():
            tab.model = model if bill.tokens_out else tab.model
            tab.tokens_in, tab.tokens_out = tab.tokens_in + bill.tokens_in, tab.tokens_out + bill.tokens_out
            metrics.TOKENS.labels(model).inc(bill.tokens_in + bill.tokens_out)
            await self._record(tab, model, "", bill)

    async def _record(self, tab: Tab, model: str, tool: str, bill: Bill) -> None:
        await self._people.ids([tab.account_id] if tab.account_id else [])
        await self._db.run(
            """
            INSERT INTO usage (server_id, person_id, feature, model, tool, tokens_in, tokens_out, dollars) VALUES (
                %s, (SELECT person_id FROM accounts WHERE id = nullif(%s, 0) FOR KEY SHARE), %s, %s, %s, %s, %s, %s
            )
            """,
            [tab.server_id, tab.account_id, tab.feature, model, tool, bill.tokens_in, bill.tokens_out, bill.dollars],
        )
