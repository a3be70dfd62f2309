"""What stands in for Discord when there is none."""

from functools import partial

from bot.access.scope import DM, Person
from bot.app import App
from bot.contracts import Hidden
from bot.frontends.replying import Deliveries
from bot.language.locales import DEFAULT
from bot.messages import Message
from bot.turn import Reply, Request


class TelegramAlone:
    """Implements Platform. Only deliveries work."""

    def __init__(self, app: App) -> None:
        self._app, self._deliveries = app, Deliveries()

    async def deliver(self, request: Request, reply: Reply, key: str) -> None:
        await self._deliveries.once(key, partial(self._deliver, request, reply))

    async def _deliver(self, request: Request, reply: Reply) -> None:
        if not await self._app.deliver_elsewhere(request, reply):
            raise Hidden

    async def tell(self, person_id: int, text: str) -> None:
        await self.deliver(await self._app.unprompted(Person(person_id, ""), DM, DEFAULT), Reply(text), "")

    async def history(self, channel_id: int, before: int | None) -> list[Message]:
        raise Hidden

    async def message(self, channel_id: int, message_id: int) -> Message | None:
        raise Hidden

    async def look_up(self, channel_id: int) -> None:
        raise Hidden

    async def list_archived_threads(self, channel_id: int, *, private: bool) -> None:
        raise Hidden

    async def post(self, channel_id: int, text: str) -> None:
        raise Hidden
