"""Keeps what is held of files in step with their messages, in the background."""

from bot.app import App
from bot.cog import job, listener
from bot.messages import ChannelDeleted, Deleted, Erased, Said
from cogs.media import whisper
from cogs.media.backlog import Backlog
from cogs.media.kinds import MediaSettings
from cogs.media.part import Part


class Keeping(Part):
    def __init__(self, app: App, name: str, settings: MediaSettings) -> None:
        super().__init__(app, name, settings)
        self._backlog = Backlog(app, settings, self.switch, self.reader, self.shelf)

    @listener
    async def changed(self, event: Said | Deleted | ChannelDeleted | Erased) -> None:
        match event:
            case Said(edited=True, message=message):
                if message.edited_at:
                    self.recent.forget(lambda kept: message.id in kept.message_ids)
                await self.subjects.edited(message)
                await self._backlog.edited(message)
            case Deleted(message_ids=ids):
                self.recent.forget(lambda kept: not kept.message_ids.isdisjoint(ids))
            case ChannelDeleted() | Erased():
                self.recent.forget(lambda kept: kept.concerns(event))

    @job(seconds=0.5, every_shard=True)
    async def read_documents(self) -> None:
        await self._backlog.read(slow=False)

    @job(seconds=1, every_shard=True)
    async def read_pictures_and_recordings(self) -> None:
        await self._backlog.read(slow=True)

    @job(seconds=1, every_shard=True)
    async def keep_up(self) -> None:
        self.recent.expire()
        await self._backlog.follow_rules()

    @job(seconds=1)
    async def embed(self) -> None:
        await self.shelf.embed()

    @job(seconds=60)
    async def fetch_the_speech_model(self) -> None:
        """So that the first voice message need not wait for it."""
        if self.settings.speech and not self.settings.transcription_model:
            await whisper.fetch(self.settings.speech_model)
