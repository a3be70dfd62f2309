"""Chat, embedding and reranking models."""

from dataclasses import dataclass

from bot.models.chat import Chat
from bot.models.cores import Cores
from bot.models.embedding import LOCAL, Embedder, LocalEmbedder, RemoteEmbedder
from bot.models.providers import Providers
from bot.models.reranker import Reranker
from bot.settings import Settings


@dataclass(frozen=True)
class Models:
    cores: Cores
    local: LocalEmbedder  # routes questions, whichever model embeds the archive
    embedder: Embedder
    reranker: Reranker
    chat: Chat | None
    extraction: Chat | None

    @classmethod
    def of(cls, settings: Settings) -> "Models":
        """Local models load on first use. This may import litellm, so call it off the event loop."""
        cores = Cores()
        embedder: Embedder
        embedder = local = LocalEmbedder(cores)
        remote = settings.embedding_model if settings.embedding_model != LOCAL else None
        chat = extraction = None
        if (reader := settings.extraction_model or settings.chat_model) or remote:
            providers = Providers(settings)
            embedder = RemoteEmbedder(providers, remote) if remote else local
            chat = Chat(providers, settings, settings.chat_model) if settings.chat_model else None
            extraction = Chat(providers, settings, reader) if reader else None
        return cls(cores, local, embedder, Reranker(cores), chat, extraction)

    async def warm_up(self, *, reranker: bool = True) -> None:
        await self.local.question("Hello")
        if reranker:
            await self.reranker.scores("Hello", ["Hello"])
