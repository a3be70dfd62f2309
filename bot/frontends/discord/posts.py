"""Shows a reply in Discord: split to fit, edited as it grows, pinging nobody and unfurling nothing."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

from bot.access.directory import Raw
from bot.app import App
from bot.contracts import Gone, Hidden, Refused, Unavailable
from bot.frontends.discord.connection import UNKNOWN_MESSAGE, Connection
from bot.frontends.inbox import Inbox
from bot.frontends.replying import Drafts
from bot.language.locales import nearest, say
from bot.language.markdown import split
from bot.recent import Recent
from bot.turn import Button, Reply, Request

SUPPRESS_EMBEDS = 1 << 2
EPHEMERAL = 1 << 6
ANYONE = "anyone"
_MOST_FILES = 10
_ANSWERS_KNOWN = 10_000
_WITHDRAWAL = "discord_post"


def quiet(text: str, flags: int = 0) -> Raw:
    """An edit forgets these settings, so every send and every edit is made from this."""
    return {"content": text, "allowed_mentions": {"parse": [], "replied_user": False}, "flags": SUPPRESS_EMBEDS | flags}


class Destination(Protocol):
    async def send(self, position: int, body: Raw) -> Raw: ...

    async def change(self, method: str, message_id: int, body: Raw | None = None) -> Any: ...


class InChannel:
    """Messages in a channel. With their `key`, a send that is retried after a lost response appears once."""

    def __init__(self, connection: Connection, channel_id: int, key: str, replying_to: int | None = None) -> None:
        self._connection, self._channel_id, self._key, self._replying_to = connection, channel_id, key, replying_to
        self._sent = 0

    async def send(self, position: int, body: Raw) -> Raw:
        body = {**body, "nonce": f"{self._key}-{self._sent}"[-25:], "enforce_nonce": True}
        if position == 0 and self._replying_to:
            body["message_reference"] = {"message_id": str(self._replying_to), "fail_if_not_exists": False}
        sent: Raw = await self._connection.call(
            "POST", "/channels/{channel_id}/messages", body, channel_id=self._channel_id
        )
        self._sent += 1
        return sent

    async def change(self, method: str, message_id: int, body: Raw | None = None) -> Any:
        path = "/channels/{channel_id}/messages/{message_id}"
        return await self._connection.call(method, path, body, channel_id=self._channel_id, message_id=message_id)


class InInteraction:
    """A reply to a command or a button that has been acknowledged."""

    _PATH = "/webhooks/{webhook_id}/{webhook_token}"

    def __init__(self, connection: Connection, interaction: Raw, private: bool) -> None:
        self._connection, self._private = connection, private
        self._webhook = {"webhook_id": interaction["application_id"], "webhook_token": interaction["token"]}
        self._interaction = interaction
        self._notices: set[int] = set()  # each stands in for a part that may be there too

    async def send(self, position: int, body: Raw) -> Raw:
        if position == 0:
            sent: Raw = await self._connection.call("PATCH", self._PATH + "/messages/@original", body, **self._webhook)
            return sent
        try:
            return await self._follow_up(body)
        except Refused:
            raise
        except Unavailable:  # a follow-up takes no key, so one that may have arrived is never sent again
            return await self._find(body) or await self._give_notice(body)

    async def change(self, method: str, message_id: int, body: Raw | None = None) -> Any:
        if body and message_id in self._notices:
            body = self._notice(body)
        path = self._PATH + "/messages/{message_id}"
        return await self._connection.call(method, path, body, message_id=message_id, **self._webhook)

    async def _follow_up(self, body: Raw) -> Raw:
        body = {**body, "flags": body["flags"] | EPHEMERAL * self._private}
        sent: Raw = await self._connection.call("POST", self._PATH, body, repeatable=False, **self._webhook)
        return sent

    async def _give_notice(self, body: Raw) -> Raw:
        sent = await self._follow_up(self._notice(body))
        self._notices.add(int(sent["id"]))
        return {**body, "id": sent["id"]}

    def _notice(self, body: Raw) -> Raw:
        text = say(nearest(self._interaction.get("locale") or ""), "part_unsure")
        return {**quiet(text), "components": body.get("components", [])}

    async def _find(self, body: Raw) -> Raw | None:
        """Among the channel's latest messages, which leave out ephemeral ones."""
        path, channel_id = "/channels/{channel_id}/messages", self._interaction.get("channel_id")
        if channel_id and not self._private:
            with suppress(Hidden, Gone, Unavailable):
                latest: list[Raw] = await self._connection.call("GET", path, query={"limit": 50}, channel_id=channel_id)
                own = (m for m in latest if (m.get("interaction_metadata") or {}).get("id") == self._interaction["id"])
                return next((message for message in own if _reads_as(message, body)), None)
        return None


def _reads_as(message: Raw, body: Raw) -> bool:
    return (message.get("content") or "").strip() == (body.get("content") or "").strip()


class Post:
    """`shown` is told of the messages that hold each version of the reply."""

    def __init__(
        self, destination: Destination, asker_id: int, shown: Callable[[Reply, list[int]], Awaitable[None]]
    ) -> None:
        self._destination, self._asker_id, self._shown = destination, asker_id, shown
        self._parts: list[tuple[int, Raw]] = []

    async def show(self, reply: Reply) -> None:
        bodies = [{**quiet(part), "components": []} for part in split(reply.text)]
        if reply.picture:  # apart from the text, whose links must not unfurl; it may take the place of a draft's part
            bodies.append({**quiet(""), "embeds": [{"image": {"url": reply.picture}}], "flags": 0})
        bodies = bodies or [quiet("")]
        rows = [reply.buttons[at : at + 5] for at in range(0, min(len(reply.buttons), 25), 5)]
        bodies[-1]["components"] = [{"type": 1, "components": list(map(self._button, row))} for row in rows]
        if reply.files:
            bodies[-1]["files"] = reply.files[:_MOST_FILES]
        try:
            for position, body in enumerate(bodies):
                if position == len(self._parts):
                    sent = await self._destination.send(position, body)  # may be an earlier try's, in other words
                    self._parts.append((int(sent["id"]), body if _reads_as(sent, body) else {}))
                if body != self._parts[position][1]:
                    await self._destination.change("PATCH", self._parts[position][0], body)
                    self._parts[position] = self._parts[position][0], body
            while len(self._parts) > len(bodies):
                await self._destination.change("DELETE", self._parts[-1][0])
                self._parts.pop()
        finally:
            await self._shown(reply, [message_id for message_id, _ in self._parts])

    def _button(self, button: Button) -> Raw:
        custom_id = f"{button.action}:{ANYONE if button.for_anyone else self._asker_id}:{button.argument}"
        return {"type": 2, "style": 4 if button.dangerous else 2, "label": button.label[:80], "custom_id": custom_id}


class Posts:
    """Starts posts, and withdraws those that lose a source. A second answer to a request replaces the first."""

    def __init__(self, app: App, connection: Connection, inbox: Inbox) -> None:
        self._app, self._connection, self._inbox = app, connection, inbox
        self._answers = Recent[int, list[int]](_ANSWERS_KNOWN)  # the messages that answer each recent request

    def start(self, request: Request, destination: Destination, *, lasting_in: int | None) -> Drafts:
        """`lasting_in` is the channel in which it will stay, unless it is ephemeral."""
        watched: int | None = None

        async def shown(reply: Reply, message_ids: list[int]) -> None:
            nonlocal watched
            if lasting_in and message_ids:
                where = {"channel": lasting_in, "messages": message_ids, "locale": request.locale}
                quoted = (*reply.citations, *reply.context)
                watched = await self._app.provenance.when_gone(quoted, _WITHDRAWAL, where, instead_of=watched)
                if reply.answers and request.id:
                    await self._supersede(lasting_in, request.id, message_ids)

        return Drafts(self._app, request, self._inbox.caught_up, Post(destination, request.person.id, shown).show)

    async def withdraw_due(self) -> None:
        await self._app.provenance.clean_up(_WITHDRAWAL, self._withdraw)

    async def _supersede(self, channel_id: int, request_id: int, message_ids: list[int]) -> None:
        before, self._answers[request_id] = self._answers.get(request_id, []), message_ids
        for message_id in set(before) - set(message_ids):
            with suppress(Refused):  # someone has deleted it already
                await InChannel(self._connection, channel_id, "").change("DELETE", message_id)

    async def _withdraw(self, where: dict[str, Any]) -> None:
        channel = InChannel(self._connection, where["channel"], "")
        first, *rest = where["messages"]
        notice = {**quiet(say(where["locale"], "withdrawn")), "components": [], "attachments": [], "embeds": []}
        for method, message_id, body in [("PATCH", first, notice), *(("DELETE", part, None) for part in rest)]:
            try:
                await channel.change(method, message_id, body)
            except Gone:
                return
            except Refused as refusal:
                if refusal.code != UNKNOWN_MESSAGE:  # a message in an archived thread can be deleted, but not edited
                    await channel.change("DELETE", message_id)
