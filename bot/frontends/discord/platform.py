"""What cogs may ask of Discord."""

import secrets
from functools import partial
from typing import Any

from bot.access.directory import Raw
from bot.access.scope import DM, Person
from bot.access.server import MANAGE_THREADS, Server
from bot.app import App
from bot.contracts import PAGE, Hidden, Refused
from bot.frontends.discord import translate
from bot.frontends.discord.connection import UNKNOWN_MESSAGE, Connection
from bot.frontends.discord.posts import InChannel, Posts, quiet
from bot.frontends.replying import Deliveries
from bot.language.locales import DEFAULT
from bot.messages import Attachment, Kind, Message
from bot.pace import Pace
from bot.turn import Reply, Request

_MOST_TAGS = 5
_READS_A_SECOND = 30  # of Discord's 50, which leaves room for replies


class DiscordPlatform:
    """Implements Platform and Community."""

    def __init__(self, connection: Connection, app: App, posts: Posts) -> None:
        self._connection, self._directory, self._posts = connection, app.directory, posts
        self._app, self._cdn_url = app, str(app.settings.discord_cdn_url)
        self._reads, self._deliveries = Pace(_READS_A_SECOND, burst_seconds=0.3), Deliveries()

    async def history(self, channel_id: int, before: int | None) -> list[Message]:
        query = {"limit": PAGE, **({"before": before} if before else {})}
        page = await self._read("/channels/{channel_id}/messages", channel_id, query)
        server = self._server(channel_id)
        return [translate.message(data, server) for data in page]

    async def message(self, channel_id: int, message_id: int) -> Message | None:
        try:
            data = await self._read("/channels/{channel_id}/messages/{message_id}", channel_id, message_id=message_id)
        except Refused as refusal:
            if refusal.code == UNKNOWN_MESSAGE:
                return None
            raise
        return translate.message(data, self._server(channel_id))

    async def look_up(self, channel_id: int) -> None:
        if self._directory.channel(channel_id) is None:
            data = await self._read("/channels/{channel_id}", channel_id)
            server = self._directory.servers.get(int(data.get("guild_id") or 0))
            if server and channel_id not in server.channels:  # an event that came meanwhile is newer
                self._directory.put_channel(server, data)
        server = self._server(channel_id)
        if server.channels[channel_id].kind is Kind.PRIVATE_THREAD:
            await self._list_members(server, channel_id)

    async def list_archived_threads(self, channel_id: int, *, private: bool) -> None:
        server = self._server(channel_id)
        joined_only = private and not server.can(server.bot_id, MANAGE_THREADS, channel_id)
        owner = "/channels/{channel_id}/users/@me" if joined_only else "/channels/{channel_id}"
        path = f"{owner}/threads/archived/{'private' if private else 'public'}"
        query: Raw = {"limit": PAGE}
        while True:
            page = await self._read(path, channel_id, query)
            for thread in page["threads"]:
                if int(thread["id"]) not in server.channels:
                    self._directory.put_channel(server, thread)
            if not (page["has_more"] and page["threads"]):
                return
            last = page["threads"][-1]
            query["before"] = last["id"] if joined_only else last["thread_metadata"]["archive_timestamp"]

    async def post(self, channel_id: int, text: str) -> None:
        channel = self._directory.channel(channel_id)
        if channel and channel.kind is Kind.FORUM:
            body = {"name": "Earshot", "message": quiet(text)}
            await self._connection.call(
                "POST", "/channels/{channel_id}/threads", body, repeatable=False, channel_id=channel_id
            )
        else:
            await InChannel(self._connection, channel_id, f"p{secrets.token_hex(8)}").send(0, quiet(text))

    async def deliver(self, request: Request, reply: Reply, key: str) -> None:
        await self._deliveries.once(key, partial(self._deliver, request, reply, key))

    async def _deliver(self, request: Request, reply: Reply, key: str) -> None:
        if await self._app.deliver_elsewhere(request, reply):
            return
        channel_id = request.place.channel_id if request.place.server_id else await self._dm_with(request.person.id)
        replying_to = request.id if request.place.server_id else None
        post = self._posts.start(
            request, InChannel(self._connection, channel_id, key, replying_to), lasting_in=channel_id
        )
        await post.finish(reply)

    async def tell(self, person_id: int, text: str) -> None:
        if person_id > 0:
            await self.post(await self._dm_with(person_id), text)
        else:
            await self.deliver(await self._app.unprompted(Person(person_id, ""), DM, DEFAULT), Reply(text), "")

    async def react(self, channel_id: int, message_id: int, emoji: str) -> None:
        path = "/channels/{channel_id}/messages/{message_id}/reactions/{emoji}/@me"
        await self._connection.call("PUT", path, channel_id=channel_id, message_id=message_id, emoji=emoji)

    async def set_role(self, server_id: int, account_id: int, role_id: int, *, held: bool) -> None:
        path = "/guilds/{guild_id}/members/{user_id}/roles/{role_id}"
        ids: Raw = {"guild_id": server_id, "user_id": account_id, "role_id": role_id}
        await self._connection.call("PUT" if held else "DELETE", path, **ids)

    async def add_tag(self, thread_id: int, tag_id: int) -> None:
        if str(tag_id) not in (tags := await self._tags(thread_id)):
            await self._retag(thread_id, [*tags[: _MOST_TAGS - 1], str(tag_id)])

    async def remove_tag(self, thread_id: int, tag_id: int) -> None:
        if str(tag_id) in (tags := await self._tags(thread_id)):
            await self._retag(thread_id, [tag for tag in tags if tag != str(tag_id)])

    async def avatar(self, account_id: int) -> Attachment | None:
        picture = (await self._connection.call("GET", "/users/{user_id}", user_id=account_id)).get("avatar")
        url = f"{self._cdn_url.rstrip('/')}/avatars/{account_id}/{picture}.png?size=256"
        return Attachment(account_id, "avatar.png", 0, url, "image/png") if picture else None

    async def _tags(self, thread_id: int) -> list[str]:
        return (await self._read("/channels/{channel_id}", thread_id)).get("applied_tags") or []

    async def _retag(self, thread_id: int, tags: list[str]) -> None:
        await self._connection.call("PATCH", "/channels/{channel_id}", {"applied_tags": tags}, channel_id=thread_id)

    async def _dm_with(self, person_id: int) -> int:
        if person_id <= 0:
            raise Hidden("they are not on Discord")
        return int((await self._connection.call("POST", "/users/@me/channels", {"recipient_id": str(person_id)}))["id"])

    async def _list_members(self, server: Server, thread_id: int) -> None:
        while True:
            changes, members = server.thread_changes[thread_id], set[int]()
            query: Raw = {"with_member": "true", "limit": PAGE}
            try:
                while True:
                    page = await self._read("/channels/{channel_id}/thread-members", thread_id, query)
                    members.update(int(member["user_id"]) for member in page)
                    if len(page) < PAGE:
                        break
                    query["after"] = max(members)
            except Exception:
                server.thread_members.pop(thread_id, None)
                raise
            if changes == server.thread_changes[thread_id]:
                server.thread_members[thread_id] = members
                return

    async def _read(self, path: str, channel_id: int, query: Raw | None = None, **ids: Any) -> Any:
        await self._reads.turn()
        return await self._connection.call("GET", path, query=query, channel_id=channel_id, **ids)

    def _server(self, channel_id: int) -> Server:
        if server := self._directory.server_of(channel_id):
            return server
        raise Hidden(f"channel {channel_id} is in none of the bot's servers")
