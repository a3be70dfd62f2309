"""Reading a wallet with 20 positions, and sweeping 1,000 alerts, on a local chain. It needs npm the first time."""

import asyncio
import os
import tempfile
from collections.abc import Awaitable, Callable
from decimal import Decimal
from pathlib import Path

from bench.figures import spread, timed, watching
from bench.running import open_archive
from bot.access.scope import Person
from bot.app import App
from bot.finance.contracts import Stake
from bot.frontends.terminal import request_for
from cogs.alerts.book import MOST_EACH, Book
from cogs.alerts.watch import Watch
from tests.loopback import artifacts
from tests.loopback.anvil import running_anvil
from tests.loopback.defi import Defi
from tests.loopback.finance import Blockscout, Services
from tests.running import cog_of

WALLET, _HOLDER = "0x" + "a1" * 20, "0x" + "b2" * 20


async def measure(name: str, services: Services, work: Callable[[], Awaitable[object]], runs: int) -> None:
    await work()
    services.calls.clear()
    async with watching() as seen:
        _, times = await timed(lambda _: work(), range(runs))
    calls = ", ".join(f"{service} {count / runs:g}" for service, count in services.calls.items())
    print(f"{name}: {spread(times)}; requests: {calls}; longest stall {seen.stall:.0f} ms")


def fill_wallet(defi: Defi) -> None:
    """With 20 positions and a loan."""
    defi.fund(WALLET, ether=1000)
    for step in range(10):
        for mint in (defi.mint_v3, defi.mint_v4):
            mint(WALLET, 1500 + 100 * step, 1750 + 100 * step)
    defi.borrow(WALLET, 10, 8000)
    defi.trade_to(2100)


async def add_alerts(app: App, defi: Defi) -> None:
    """400 positions, 400 health factors and 200 prices, no two the same."""
    defi.fund(_HOLDER, ether=10**5)
    watches = [Watch("above", "BTC", Decimal(200_000 + number)) for number in range(200)]
    for number in range(400):
        version, mint = ("v3", defi.mint_v3) if number % 2 else ("v4", defi.mint_v4)
        watches.append(Watch("range", Stake("Ethereum", _HOLDER, version, mint(_HOLDER, 1500, 2500)), Decimal(0)))
        borrower = f"0x{number + 1:020x}{0:020x}"
        defi.anvil.set_ether(borrower, 10**18)
        defi.lending.send("supply", defi.weth, 10**18, borrower, 0)
        defi.lending.send("borrow", defi.usdc, 500 * 10**6, 2, 0, borrower, by=borrower)
        watches.append(Watch("health", Stake("Ethereum", borrower, "aave"), Decimal("1.3")))
    book = Book(app)
    for start in range(0, len(watches), MOST_EACH):
        person, theirs = Person(start + 1, ""), dict.fromkeys(watches[start : start + MOST_EACH], False)
        await book.confirm(person, await book.draft(person, "en", theirs, []))


async def main(defi: Defi, folder: Path) -> None:
    async with Services().open() as services:
        services.explorer = Blockscout(defi.anvil)
        fill_wallet(defi)
        on = {f"{cog}_ENABLED": True for cog in ("MARKETS", "WALLETS", "ALERTS")} | {"INFURA_KEY": ""}
        on |= {"BASE_RPC_URL": "", "ARBITRUM_RPC_URL": "", **services.relay("ethereum", defi.anvil)}
        os.environ.update({name: str(value) for name, value in (services.settings | defi.settings | on).items()})
        async with open_archive(folder) as app:
            await app.warm_up()
            request = await request_for(app, f"uniswap positions of {WALLET}")
            assert (await app.answer(request)).text.count("Uncollected fees") == 20
            await measure("20 positions", services, lambda: app.answer(request), 20)
            await add_alerts(app, defi)
            await measure("1,000 alerts", services, cog_of(app, "alerts").sweep.run, 5)
            assert await app.db.value("SELECT count(*) FROM alerts WHERE unread_since IS NULL AND NOT ended") == 1000


if __name__ == "__main__":
    with running_anvil(*artifacts.install()) as anvil, tempfile.TemporaryDirectory() as work:
        asyncio.run(main(Defi(anvil), Path(work)))
