"""The chains that have a node. web3.py takes a second to import, so they are made in a thread, when first wanted."""

import asyncio
from typing import TYPE_CHECKING

from bot.finance.nodes import Nodes
from bot.net.http import Http
from cogs.wallets.settings import WalletSettings

if TYPE_CHECKING:
    from cogs.wallets.chain.reader import Chain


class Chains:
    def __init__(self, http: Http, settings: WalletSettings, nodes: Nodes) -> None:
        self._http, self._settings = http, settings
        self._urls = {chain: url for chain in settings.deployments if (url := nodes.url(chain.name))}
        self.names = [chain.name for chain in self._urls]
        self._chains: list[Chain] | None = None
        self._connecting = asyncio.Lock()

    async def connected(self) -> list["Chain"]:
        async with self._connecting:
            if self._chains is None:
                self._chains = await asyncio.to_thread(self._connect)
            return self._chains

    def _connect(self) -> list["Chain"]:
        from cogs.wallets.chain.explorer import Explorer
        from cogs.wallets.chain.reader import Chain

        explorer = Explorer(self._http, self._settings) if self._settings.has_explorer else None
        return [Chain(self._http, url, chain, self._settings, explorer) for chain, url in self._urls.items()]
