"""What wallets offer. Every figure is worked out in code, and no model sees a question or an answer."""

import asyncio
import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from bot.app import App
from bot.cog import Cog, Held, after, command, intent, job, listener
from bot.contracts import Profile, Recollection
from bot.finance.contracts import Stake, Standing
from bot.finance.nodes import Nodes
from bot.language.locales import LOCALES
from bot.language.periods import find_period
from bot.language.terms import fold, term_ids
from bot.messages import ChannelDeleted, Deleted, Said
from bot.models.meter import current_tab
from bot.net.http import CouldNotRead
from bot.settings import read
from bot.turn import Refusal, Reply, Request
from cogs.wallets.addresses import Addresses, Chosen, says, typed_in
from cogs.wallets.bitcoin import Bitcoin
from cogs.wallets.chains import Chains
from cogs.wallets.holdings import Holdings
from cogs.wallets.settings import WalletSettings
from cogs.wallets.wording import PARTS, Wording

if TYPE_CHECKING:
    from cogs.wallets.chain.reader import Chain

log = logging.getLogger(__name__)

MOST_DAYS, _USUAL_DAYS = 30, 7


class Wallets(Cog):
    """Implements Stakes."""

    Settings = WalletSettings
    settings: WalletSettings
    holds = (
        Held(
            "given_wallets",
            "SELECT addresses, given_at FROM given_wallets WHERE person_id = %(person)s",
            ("addresses",),
        ),
    )
    tidies_up_when_off = True

    def __init__(self, app: App, name: str, settings: WalletSettings) -> None:
        super().__init__(app, name, settings)
        self._addresses = Addresses(app)
        nodes = read(Nodes) if settings.enabled else Nodes.model_construct()  # unused ones must not stop start-up
        self._bitcoin, self._chains = Bitcoin(app, settings, nodes), Chains(app.http, settings, nodes)

    def recipients(self, locale: str) -> list[str]:
        names = ["nodes"] * bool(self._chains.names) + ["blockscout"] * self.settings.has_explorer + ["esplora"]
        return [self.say(locale, f"recipients.{name}", host=self.settings.esplora_url.host) for name in names]

    @intent(personal=True)
    async def what_is_in_the_wallet(self, request: Request) -> Reply | None:
        return await self.wallet_balances(request) if self._is_ours(request) else None

    @intent(personal=True)
    async def what_are_the_positions(self, request: Request) -> Reply | None:
        if not self._is_ours(request):
            return None
        parts = [part for part in PARTS[1:] if says(part, request.text)]
        return await self._report(request, parts or PARTS[1:])

    @intent(personal=True)
    async def what_is_it_all_worth(self, request: Request) -> Reply | None:
        return await self.wallet_portfolio(request) if self._is_ours(request) else None

    @intent(personal=True)
    async def what_has_the_wallet_done(self, request: Request) -> Reply | None:
        if not self._is_ours(request):
            return None
        if named := find_period(fold(request.text), request.now):
            return await self._activity(request, named[0].start, min(named[0].end, request.now))
        return await self.wallet_activity(request)

    @command(group="wallet")
    async def wallet_balances(self, request: Request, address: str = "") -> Reply:
        return await self._report(self._for(request, address), PARTS[:1])

    @command(group="wallet")
    async def wallet_positions(self, request: Request, address: str = "") -> Reply:
        return await self._report(self._for(request, address), PARTS[1:])

    @command(group="wallet")
    async def wallet_portfolio(self, request: Request, address: str = "") -> Reply:
        return await self._report(self._for(request, address), PARTS, itemised=False)

    @command(group="wallet")
    async def wallet_activity(self, request: Request, address: str = "", days: int = _USUAL_DAYS) -> Reply:
        if not 1 <= days <= MOST_DAYS:
            return Reply(self.say(request.locale, "how_many_days", count=MOST_DAYS))
        return await self._activity(self._for(request, address), request.now - timedelta(days), request.now)

    @after
    async def follow_the_conversation(self, request: Request, reply: Reply) -> Reply:
        """An address in an ordinary question is kept for the next. Starting afresh, or changing facts, drops it."""
        declared, feature = self.app.declared, current_tab().feature
        if any(cog.name == feature for contract in (Recollection, Profile) for cog in declared.implementing(contract)):
            await self._addresses.forget(request.person)
        elif feature == "corpus":
            await self._addresses.note(request)
        return reply

    @listener
    async def request_gone(self, event: Deleted | Said | ChannelDeleted) -> None:
        match event:
            case Deleted():
                await self._addresses.forget_requests(event.message_ids)
            case Said() if event.message.edited_at:
                await self._addresses.forget_requests([event.message.id])
            case ChannelDeleted():
                await self._addresses.forget_channel(event.channel_id)

    @job(seconds=60)
    async def expire(self) -> None:
        await self._addresses.expire()

    @job(seconds=2, every_shard=True)
    async def get_ready(self) -> None:
        """So that the first question need not wait for web3.py to load."""
        if self._chains.names:
            await self._chains.connected()

    async def stakes(self, request: Request) -> tuple[dict[Stake, Standing], list[str]]:
        chosen = await self._choose(request, with_bitcoin=False)
        found, unread = dict[Stake, Standing](), []
        for held in await self._holdings(request, chosen):
            found |= {one.stake: one.standing for one in held.positions if not one.standing.closed}
            if held.at and held.loans and held.loans.borrowed:
                found[Stake(held.chain, held.wallet, "aave")] = Standing(held.loans.health, held.chain, held.at)
            unread += Wording(request, chosen).unread(held, PARTS[1:])
        return found, list(dict.fromkeys(unread))

    async def standings(self, stakes: Collection[Stake]) -> dict[Stake, Standing]:
        async def on(chain: "Chain") -> dict[Stake, Standing]:
            there = [stake for stake in stakes if stake.chain == chain.name]
            try:
                return await chain.standings(there) if there else {}
            except CouldNotRead as failure:
                log.warning("Alerts are waiting: %s", failure)
                return {}

        each = await asyncio.gather(*map(on, await self._chains.connected()))
        return {stake: standing for standings in each for stake, standing in standings.items()}

    async def _report(self, request: Request, parts: Sequence[str], *, itemised: bool = True) -> Reply:
        chosen = await self._choose(request, with_bitcoin="balances" in parts)
        return Wording(request, chosen).holdings(await self._holdings(request, chosen), parts, itemised=itemised)

    async def _holdings(self, request: Request, chosen: Chosen) -> list[Holdings]:
        wallets = [address for address in chosen.addresses if address.startswith("0x")]
        chains = await self._asked_of(request) if wallets else []
        each, coins = await asyncio.gather(
            asyncio.gather(*(chain.holdings(wallets) for chain in chains)),
            asyncio.gather(*(self._bitcoin.holdings(one) for one in chosen.addresses if one not in wallets)),
        )
        return [*(held for on_chain in each for held in on_chain), *coins]

    async def _activity(self, request: Request, start: datetime, end: datetime) -> Reply:
        chosen, earliest = await self._choose(request, with_bitcoin=False), request.now - timedelta(MOST_DAYS)
        if not self.settings.has_explorer or end <= earliest:
            return Reply(self.say(request.locale, "too_old" if end <= earliest else "no_explorer", count=MOST_DAYS))
        chains = await self._asked_of(request)
        from cogs.wallets.chain.history import activity  # only now that web3.py is loaded

        notes = [self.say(request.locale, "too_old", count=MOST_DAYS)] * (start < earliest - timedelta(1))
        start, until = max(start, earliest), end if end < request.now else end + timedelta(1)  # clocks differ
        done = await asyncio.gather(
            *(activity(chain, wallet, start, until) for chain in chains for wallet in chosen.addresses)
        )
        return Wording(request, chosen).activity(done, start, end - timedelta(microseconds=1), notes)

    async def _choose(self, request: Request, *, with_bitcoin: bool) -> Chosen:
        current_tab().personal = True
        chosen = await self._addresses.meant_by(request)
        others = [address for address in chosen.addresses if address.startswith("0x")]
        coins = [address for address in chosen.addresses if address not in others]
        if not (with_bitcoin or others):
            raise Refusal(self.say(request.locale, "only_balances"))
        if with_bitcoin and coins and says("bitcoin", request.text) and not says("ether", request.text):
            return replace(chosen, addresses=coins)
        return chosen if with_bitcoin else replace(chosen, addresses=others)

    async def _asked_of(self, request: Request) -> list["Chain"]:
        """The chains that it names, or else all that have a node."""
        named = [chain.name for chain in self.settings.deployments if says(f"on_{chain.name.lower()}", request.text)]
        wanted = named or self._chains.names or ["Ethereum"]
        if missing := next((name for name in wanted if name not in self._chains.names), None):
            raise Refusal(self.say(request.locale, "no_node", chain=missing, setting=f"{missing.upper()}_RPC_URL"))
        return [chain for chain in await self._chains.connected() if chain.name in wanted]

    def _for(self, request: Request, address: str) -> Request:
        if address and not typed_in(address):
            raise Refusal(self.say(request.locale, "not_whole"))
        return replace(request, text=address) if address else request

    def _is_ours(self, request: Request) -> bool:
        """Not if it is about something else's wallet, as "the treasury's balance" is: the archive may know that."""
        text = fold(request.text)
        is_someones = says("mine", text) or re.search(r"<@!?\d+>", text)
        if typed_in(request.text) or re.search(r"\b0x\w|\w\.eth\b", text) or (is_someones and says("crypto", text)):
            return True
        start, end = named[1] if (named := find_period(text, request.now)) else (0, 0)
        return self._vocabulary.issuperset(term_ids(f"{text[:start]} {text[end:]}"))

    @cached_property
    def _vocabulary(self) -> frozenset[int]:
        ours = [intent for intent in self.app.declared.intents.values() if intent.cog is self]
        return frozenset(
            term_ids(" ".join(line for one in ours for locale in LOCALES for line in one.examples(locale)))
        )
