"""Chat, embedding and reranking models."""

import asyncio
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bot.models.chat import Chat
from bot.models.cores import Cores
from bot.models.embedding import LOCAL, Embedder, LocalEmbedder, RemoteEmbedder
from bot.models.encoder import load_in_background
from bot.models.meter import Meter
from bot.models.providers import Providers, load_litellm
from bot.models.reranker import MODEL as RERANKER
from bot.models.reranker import Reranker
from bot.options import Options
from bot.settings import Settings

_REHEARSAL_AFTER = 1  # seconds


@dataclass(frozen=True)
class Models:
    cores: Cores
    local: LocalEmbedder  # routes questions, whichever model embeds the archive
    embedder: Embedder
    reranker: Reranker
    providers: Providers | None = None
    chat: Chat | None = None  # the default; `App.chat` gives a place's own
    extraction: Chat | None = None
    allowed: Mapping[str, Chat] = field(default_factory=dict)  # those that a server may choose

    @classmethod
    def on_this_machine(cls) -> "Models":
        """They load on first use."""
        local = LocalEmbedder(cores := Cores())
        return cls(cores, local, local, Reranker(cores))

    @staticmethod
    def load_ahead() -> None:
        """On another core, while this one imports the cogs and waits for Postgres."""
        load_in_background(LOCAL, RERANKER)

    @staticmethod
    def import_ahead(settings: Settings) -> None:
        """While this thread waits for Postgres."""
        if _are_remote(settings):
            threading.Thread(target=load_litellm).start()

    def configured(self, settings: Settings, meter: Meter, options: Options) -> "Models":
        """These local models, and the remote ones. This may import litellm, so call it off the event loop."""
        models = Models(self.cores, self.local, self.local, self.reranker)
        if not _are_remote(settings):
            return models
        providers, reader = Providers(settings, meter, options), settings.extraction_model or settings.chat_model
        remote = settings.embedding_model if settings.embedding_model != LOCAL else None
        names = filter(None, (settings.chat_model, *settings.allowed_models))
        allowed = {name: Chat(providers, settings, name) for name in names}
        return replace(
            models,
            providers=providers,
            embedder=RemoteEmbedder(providers, remote) if remote else self.local,
            chat=allowed.get(settings.chat_model or ""),
            extraction=Chat(providers, settings, reader, extracting=True) if reader else None,
            allowed=allowed,
        )

    async def warm_up(self, *, reranker: bool = True) -> None:
        await self.local.question("Hello")
        if reranker:
            await self.reranker.scores("Hello", ["Hello"])

    def rehearse_soon(self) -> None:
        """In a thread, and once the start is over, as it competes for the interpreter."""
        if self.providers and self.chat:
            loop = asyncio.get_running_loop()
            loop.call_later(_REHEARSAL_AFTER, loop.run_in_executor, None, self.providers.rehearse, self.chat.name)


def _are_remote(settings: Settings) -> bool:
    return bool(set(settings.models) - {LOCAL})
