"""Discord's gateway: identify, heartbeats, member lists, and a resume that replays what was missed."""

import asyncio
import json

from aiohttp import web


class Gateway:
    def __init__(self, discord):
        self._discord = discord
        self._logs, self._outboxes = {}, {}  # by shard: every event of its session, and those yet to be sent
        self._socket, self._shards = None, 1
        self.presence = None
        self.heartbeat_ms = 41_250
        self.heartbeats = self.identifies = self.resumes = 0
        self.refuse_with = None  # a close code
        self.hang_ups = 0  # connections to close before their greeting
        self.deaf = False  # the socket stays open, and nothing comes down it
        self.large = False  # members come only when asked for
        self.withhold_last_chunk = False
        self._last_chunks = []

    def emit(self, event, data, shard=None):
        if shard is None:
            shard = self._shard_of(data.get("guild_id") or (data["id"] if event.startswith("GUILD_") else 0))
        if (log := self._logs.get(shard)) is not None:
            log.append(json.dumps({"op": 0, "t": event, "s": len(log) + 1, "d": data}))
            self._outboxes[shard].put_nowait(log[-1])

    def _shard_of(self, guild_id):
        return (int(guild_id) >> 22) % self._shards

    def send_last_chunks(self):
        while self._last_chunks:
            self.emit("GUILD_MEMBERS_CHUNK", self._last_chunks.pop())

    async def drop(self):
        if self._socket:
            await self._socket.close(code=4000)

    async def end_session(self):
        """What is said before the bot identifies again is never sent to it."""
        self._logs.clear()
        await self.drop()

    async def serve(self, request):
        socket = self._socket = web.WebSocketResponse()
        await socket.prepare(request)
        if self.hang_ups:
            self.hang_ups -= 1
            await socket.close(code=4000)
            return socket
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": self.heartbeat_ms}})
        outbox, self.deaf = asyncio.Queue(), False
        writer = asyncio.create_task(self._write(socket, outbox))
        try:
            async for frame in socket:
                if self.refuse_with:
                    await socket.close(code=self.refuse_with)
                else:
                    self._take(json.loads(frame.data), outbox)
        finally:
            writer.cancel()
        return socket

    async def _write(self, socket, outbox):
        while not socket.closed:
            frame = await outbox.get()
            if not (self.deaf or socket.closed):
                await socket.send_str(frame)

    def _take(self, frame, outbox):
        discord, data = self._discord, frame["d"]
        if frame["op"] == 1:
            self.heartbeats += 1
            outbox.put_nowait('{"op": 11}')
        elif frame["op"] == 2:
            shard, self._shards = data.get("shard", (0, 1))
            self._logs[shard], self._outboxes[shard], self.identifies = [], outbox, self.identifies + 1
            ready = {"user": discord.bot, "application": {"id": discord.bot["id"]}, "session_id": str(shard)}
            guilds = [guild for guild in discord.guilds if self._shard_of(guild.id) == shard]
            unavailable = [{"id": guild.id, "unavailable": True} for guild in guilds]
            self.emit("READY", {**ready, "resume_gateway_url": discord.gateway_url, "guilds": unavailable}, shard)
            for guild in guilds:
                self.emit("GUILD_CREATE", guild.whole(members=not self.large))
        elif frame["op"] == 3:
            self.presence = next((activity["state"] for activity in data["activities"]), None)
        elif frame["op"] == 6 and int(data["session_id"] or -1) not in self._logs:
            outbox.put_nowait('{"op": 9, "d": false}')
        elif frame["op"] == 6:
            shard = int(data["session_id"])
            self._outboxes[shard], self.resumes = outbox, self.resumes + 1
            for missed in self._logs[shard][data["seq"] :]:
                outbox.put_nowait(missed)
            self.emit("RESUMED", {}, shard)
        elif frame["op"] == 8:
            [guild] = [guild for guild in discord.guilds if guild.id == str(data["guild_id"])]
            members = list(guild.members.values())
            chunk = {"guild_id": guild.id, "chunk_count": 2, "nonce": data.get("nonce")}
            self.emit("GUILD_MEMBERS_CHUNK", {**chunk, "chunk_index": 0, "members": members[:-1]})
            self._last_chunks.append({**chunk, "chunk_index": 1, "members": members[-1:]})
            if not self.withhold_last_chunk:
                self.send_last_chunks()
