"""A small fictional server, which stands in for Discord so that Earshot can be tried with no account."""

import tomllib
from datetime import datetime, time, timedelta
from typing import Any

from bot.access.scope import Person
from bot.access.server import ADMINISTRATOR, READ_HISTORY, VIEW_CHANNEL
from bot.app import App
from bot.contracts import PAGE, Gone
from bot.files import ROOT
from bot.frontends.plain import printable, rendered
from bot.messages import LAST_ID, AccessChanged, Message, digest, first_id_at
from bot.turn import Reply, Request

SCHEMA = "sample"
SERVER, _BOT, _ADMINS = 1, 2, 3


class Sample:
    """Implements Platform."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._data = tomllib.loads((ROOT / "data" / "sample.toml").read_text(encoding="utf-8"))
        self.people = [Person(id_, name) for id_, name in enumerate(self._data["people"], 100)]
        self.channels = {channel["name"]: id_ for id_, channel in enumerate(self._data["channels"], 200)}
        self.suggestions: list[str] = self._data["suggestions"]
        self._messages = {self.channels[channel["name"]]: self._read(channel) for channel in self._data["channels"]}

    async def open(self) -> None:
        """Starts afresh, so that "yesterday" means something."""
        app = self._app
        app.platform = self
        app.directory.apply("READY", {"user": {"id": _BOT}})
        app.directory.apply("GUILD_CREATE", self._server())
        await app.archive.clear(self.channels.values())
        await app.archive.put_channels(app.directory.servers[SERVER].channels.values(), live=True)
        await app.archive.store([message for messages in self._messages.values() for message in messages])
        await app.memory.embed_backlog(lambda count: None)
        await app.handle(AccessChanged(SERVER))

    async def history(self, channel_id: int, before: int | None) -> list[Message]:
        return [message for message in reversed(self._messages[channel_id]) if message.id < (before or LAST_ID)][:PAGE]

    async def message(self, channel_id: int, message_id: int) -> Message | None:
        return next((message for message in self._messages[channel_id] if message.id == message_id), None)

    async def look_up(self, channel_id: int) -> None:
        if channel_id not in self._messages:
            raise Gone

    async def list_archived_threads(self, channel_id: int, *, private: bool) -> None:
        """The sample has none."""

    async def post(self, channel_id: int, text: str) -> None:
        print(f"(posted in the channel) {printable(text)}")

    async def deliver(self, request: Request, reply: Reply, key: str) -> None:
        print(f"\n(to {request.person.name}) {rendered(reply)}")

    async def tell(self, person_id: int, text: str) -> None:
        print(f"(sent by DM) {printable(text)}")

    def _read(self, channel: dict[str, Any]) -> list[Message]:
        zone, people = self._app.settings.answer_timezone, {person.name: person.id for person in self.people}
        channel_id, messages = self.channels[channel["name"]], []
        for days_ago, clock, author, text in channel["messages"]:
            sent = datetime.combine(datetime.now(zone) - timedelta(days=days_ago), time.fromisoformat(clock), zone)
            id_ = first_id_at(sent) + channel_id
            messages.append(Message(id_, channel_id, SERVER, people[author], author, sent, text, digest(text)))
        return messages

    def _server(self) -> dict[str, Any]:
        people = {person.name: person.id for person in self.people}

        def overwrites(channel: dict[str, Any]) -> list[dict[str, int]]:
            let_in = [
                {"id": people[name], "type": 1, "allow": VIEW_CHANNEL, "deny": 0} for name in channel.get("only", ())
            ]
            return [{"id": SERVER, "type": 0, "allow": 0, "deny": VIEW_CHANNEL}, *let_in] if let_in else []

        members = [
            {"user": {"id": id_, "username": name}, "roles": [_ADMINS] * (id_ == _BOT)}
            for name, id_ in {**people, "Earshot": _BOT}.items()
        ]
        return {
            "id": SERVER,
            "owner_id": people[self._data["owner"]],
            "roles": [
                {"id": SERVER, "name": "everyone", "permissions": VIEW_CHANNEL | READ_HISTORY},
                {"id": _ADMINS, "name": "admins", "permissions": ADMINISTRATOR},
            ],
            "members": members,
            "member_count": len(members),
            "channels": [
                {"id": self.channels[c["name"]], "type": 0, "name": c["name"], "permission_overwrites": overwrites(c)}
                for c in self._data["channels"]
            ],
        }
