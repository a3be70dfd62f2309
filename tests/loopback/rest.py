"""The part of Discord's HTTP API that a bot like this one uses, with its limits and its refusals."""

import json
from dataclasses import dataclass
from time import monotonic

from aiohttp import web

from tests import rules
from tests.loopback.guild import draft, snowflake

EPHEMERAL = 1 << 6
MANAGE_ROLES = 1 << 28


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    query: dict
    body: object
    at: float


class Refusal(Exception):
    def __init__(self, status, code=0, **headers):
        self.status, self.code, self.headers = status, code, headers


class Rest:
    def __init__(self, discord):
        self._discord = discord
        self.calls = []
        self.interfere = None  # is awaited with each call, and may raise a Refusal or ConnectionResetError
        self.afterwards = None  # likewise, once the call has taken effect
        self.responses_to_lose = 0  # of messages that are posted all the same
        self.commands = []
        self.uploads, self.reactions = {}, []
        self.closed_dms = set()  # people who take none
        self.application_flags = 1 << 15 | 1 << 19  # both privileged intents
        self._nonces = {}

    def routes(self):
        channel, webhook = "/channels/{channel}", "/webhooks/{application}/{token}"
        table = [
            ("GET", "/users/@me", lambda call: self._discord.bot),
            ("GET", "/applications/@me", lambda call: {"id": self._discord.bot["id"], "flags": self.application_flags}),
            ("GET", "/users/@me/guilds", lambda call: [{"id": guild.id} for guild in self._discord.guilds]),
            ("GET", "/guilds/{guild}", lambda call, guild: self._guild(guild).whole()),
            ("GET", "/guilds/{guild}/channels", self._channels),
            ("GET", "/guilds/{guild}/members/{member}", lambda call, guild, member: self._guild(guild).members[member]),
            ("PUT", "/guilds/{guild}/members/{member}/roles/{role}", self._set_role),
            ("DELETE", "/guilds/{guild}/members/{member}/roles/{role}", self._set_role),
            ("GET", "/users/{user}", self._user),
            ("GET", "/gateway", lambda call: {"url": self._discord.gateway_url}),
            ("PUT", "/applications/{application}/commands", self._register),
            ("POST", "/users/@me/channels", lambda call: self._discord.dm_with(call.body["recipient_id"])),
            ("GET", channel, lambda call, channel: self._find(channel)[1]),
            ("PATCH", channel, self._tag),
            ("POST", f"{channel}/typing", lambda call, channel: None),
            ("GET", f"{channel}/messages", self._history),
            ("POST", f"{channel}/messages", self._send),
            ("GET", f"{channel}/messages/{{message}}", self._message),
            ("PATCH", f"{channel}/messages/{{message}}", self._change),
            ("DELETE", f"{channel}/messages/{{message}}", self._change),
            ("PUT", f"{channel}/messages/{{message}}/reactions/{{emoji}}/@me", self._react),
            ("POST", f"{channel}/threads", self._start_post),
            ("GET", f"{channel}/threads/archived/{{kind}}", self._archived),
            ("GET", f"{channel}/users/@me/threads/archived/{{kind}}", self._archived),
            ("GET", f"{channel}/thread-members", self._thread_members),
            ("POST", "/interactions/{application}/{token}/callback", self._acknowledge),
            ("POST", webhook, self._follow_up),
            ("PATCH", f"{webhook}/messages/{{message}}", self._follow_up),
        ]
        return [web.route(method, f"/api/v10{path}", self._serving(work)) for method, path, work in table]

    def forget_nonces(self):
        """As Discord does after a few minutes."""
        self._nonces.clear()

    def _serving(self, work):
        async def serve(request):
            body, files = None, {}
            if request.content_type == "multipart/form-data":
                form = dict(await request.post())
                body = json.loads(form.pop("payload_json"))
                files = {part.filename: part.file.read() for part in form.values()}
            elif request.can_read_body:
                body = await request.json()
            self.uploads |= files
            call = Call(request.method, request.path.removeprefix("/api/v10"), dict(request.query), body, monotonic())
            self.calls.append(call)
            try:
                if request.headers.get("Authorization") != f"Bot {self._discord.token}":
                    raise Refusal(401)
                if self.interfere:
                    await self.interfere(call)
                if isinstance(body, dict) and len(body.get("content", "")) > 2000:
                    raise Refusal(400, 50035)
                status, reply, headers = 200, work(call, **request.match_info), {}
                if self.afterwards:
                    await self.afterwards(call)
            except ConnectionResetError:
                request.transport.abort()
                return web.Response()
            except Refusal as refusal:
                status, headers = refusal.status, refusal.headers
                reply = {"code": refusal.code, "message": "Refused", "retry_after": 0.2, "global": False}
                reply |= {"retry_after": 30, "global": True} if "X-RateLimit-Global" in headers else {}
            headers = {"Content-Type": "application/json", **headers}
            return web.Response(status=status, body=json.dumps(reply).encode(), headers=headers)

        return serve

    def _find(self, channel_id):
        for guild in self._discord.guilds:
            if channel := guild.channels.get(channel_id):
                if not guild.bot_sees(channel):
                    raise Refusal(403, 50001)
                return guild, channel
        if channel_id in self._discord.dms:
            return None, self._discord.dms[channel_id]
        raise Refusal(404, 10003)

    def _guild(self, guild_id):
        return next(guild for guild in self._discord.guilds if guild.id == guild_id)

    def _channels(self, call, guild):
        found = self._guild(guild)
        return [c for c in found.channels.values() if c["type"] not in rules.THREADS and found.bot_sees(c)]

    def _user(self, call, user):
        for guild in self._discord.guilds:
            if user in guild.members:
                return guild.members[user]["user"]
        raise Refusal(404, 10013)

    def _set_role(self, call, guild, member, role):
        found, bot_id = self._guild(guild), self._discord.bot["id"]
        if member not in found.members or role not in found.roles:
            raise Refusal(404, 10007 if role in found.roles else 10011)
        ranks = {id_: (held.get("position", 0), -int(id_)) for id_, held in found.roles.items()}
        allowed = rules.permissions(found, bot_id, {"type": rules.TEXT, "permission_overwrites": []}) & MANAGE_ROLES
        outranks = any(ranks[own] > ranks[role] for own in found.members[bot_id]["roles"])
        if not (allowed and outranks) or found.roles[role].get("managed"):
            raise Refusal(403, 50013)
        held = found.members[member]
        held["roles"] = [id_ for id_ in held["roles"] if id_ != role] + [role] * (call.method == "PUT")
        found.emit("GUILD_MEMBER_UPDATE", held)

    def _tag(self, call, channel):
        guild, thread = self._find(channel)
        if not rules.permissions(guild, guild.bot["id"], thread) & rules.MANAGE_THREADS:
            raise Refusal(403, 50013)
        thread["applied_tags"] = call.body["applied_tags"]
        guild.emit("THREAD_UPDATE", thread)
        return thread

    def _register(self, call, application):
        self.commands = call.body
        return call.body

    def _history(self, call, channel):
        guild, found = self._find(channel)
        if not rules.reads(guild, guild.bot["id"], found):
            return []
        before = int(call.query.get("before", 1 << 63))
        ids = sorted((int(id_) for id_ in guild.messages[channel] if int(id_) < before), reverse=True)
        return [guild.messages[channel][str(id_)] for id_ in ids[: min(int(call.query["limit"]), 100)]]

    def _message(self, call, channel, message):
        guild, found = self._find(channel)
        if not rules.reads(guild, guild.bot["id"], found):
            raise Refusal(403, 50013)
        if message not in guild.messages[channel]:
            raise Refusal(404, 10008)
        return guild.messages[channel][message]

    def _send(self, call, channel):
        guild, found = self._find(channel)
        if guild and not rules.permissions(guild, guild.bot["id"], found) & rules.SEND:
            raise Refusal(403, 50013)
        if not guild and found["with"] in self.closed_dms:
            raise Refusal(403, 50007)
        bot, fields = self._discord.bot, dict(call.body)
        if fields.get("enforce_nonce") and fields["nonce"] in self._nonces:
            return self._nonces[fields["nonce"]]
        fields |= {"type": 19} if "message_reference" in fields else {}
        sent = guild.post(bot, found, **fields) if guild else draft(bot, found, **fields)
        self._discord.posts.append(sent)
        self._nonces[fields.get("nonce")] = sent
        if self.responses_to_lose:
            self.responses_to_lose -= 1
            raise Refusal(502)
        return sent

    def _change(self, call, channel, message):
        self._find(channel)
        for post in self._discord.posts:
            if post["id"] == message:
                post.update(call.body) if call.body else self._discord.posts.remove(post)
                return post
        raise Refusal(404, 10008)

    def _react(self, call, channel, message, emoji):
        self._message(call, channel, message)
        self.reactions.append((message, emoji))

    def _start_post(self, call, channel):
        guild, forum = self._find(channel)
        thread = guild.thread(forum, call.body["name"])
        self._discord.posts.append(guild.post(guild.bot, thread, **call.body["message"]))
        return thread

    def _archived(self, call, channel, kind):
        guild, _ = self._find(channel)
        joined = "@me" in call.path

        def place(thread):
            return thread["id"] if joined else thread["thread_metadata"]["archive_timestamp"]

        threads = [
            thread
            for thread in guild.channels.values()
            if thread["parent_id"] == channel
            and thread["type"] == (rules.THREAD if kind == "public" else rules.PRIVATE_THREAD)
            and thread["thread_metadata"]["archived"]
            and guild.bot_sees(thread)
            and place(thread) < call.query.get("before", "a")
        ]
        threads.sort(key=place, reverse=True)
        limit = min(int(call.query["limit"]), self._discord.threads_a_page)
        return {"threads": threads[:limit], "members": [], "has_more": len(threads) > limit}

    def _thread_members(self, call, channel):
        guild, _ = self._find(channel)
        ids = sorted(id_ for id_ in map(int, guild.invited[channel]) if id_ > int(call.query.get("after", 0)))
        return [{"id": channel, "user_id": str(id_)} for id_ in ids[:100]]

    def _acknowledge(self, call, application, token):
        interaction = self._discord.interactions[token]
        if "acknowledged" in interaction:
            raise Refusal(400, 40060)
        interaction["acknowledged"] = call
        if call.body["type"] == 5:  # a press, type 6, goes on to change the message that holds its button
            flags = call.body.get("data", {}).get("flags", 0)
            interaction["original"] = {"id": snowflake(), "channel_id": interaction["channel"], "flags": flags}
            interaction["original"] |= {"author": self._discord.bot, "interaction_metadata": {"id": token}}

    def _follow_up(self, call, application, token, message=None):
        interaction, posts = self._discord.interactions[token], self._discord.posts
        if message is None:
            post = draft(self._discord.bot, {"id": interaction["channel"]}, flags=call.body["flags"])
            post["interaction_metadata"] = {"id": token}
            for guild in () if post["flags"] & EPHEMERAL else self._discord.guilds:
                if post["channel_id"] in guild.channels:
                    guild.messages[post["channel_id"]][post["id"]] = post
        else:
            post = interaction["original"] if message == "@original" else next(p for p in posts if p["id"] == message)
        # Whether a message is ephemeral cannot be changed.
        post |= {**call.body, "flags": call.body["flags"] & ~EPHEMERAL | post["flags"] & EPHEMERAL, "token": token}
        if post not in posts:
            posts.append(post)
        return post
