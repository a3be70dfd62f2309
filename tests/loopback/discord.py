"""A Discord to run the bot against, and the ways in which people talk to the bot there."""

import asyncio
import inspect
from contextlib import asynccontextmanager
from time import monotonic

from aiohttp import web

from tests.loopback.gateway import Gateway
from tests.loopback.guild import Guild, draft, snowflake, user
from tests.loopback.rest import Rest


async def until(condition, seconds=30):
    """Waits for a condition, plain or awaitable, and returns its value."""
    deadline = monotonic() + seconds
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert monotonic() < deadline, f"still waiting for {inspect.getsource(condition).strip()}"
        await asyncio.sleep(0.01)


@asynccontextmanager
async def serving(routes):
    """Gives the address."""
    app = web.Application(client_max_size=10 << 20)  # as much as Discord takes
    app.add_routes(routes)
    runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def called(name, options=()):
    """The data of an interaction for a command or a subcommand."""
    group, _, subcommand = name.partition(" ")
    inner = [{"name": subcommand, "type": 1, "options": list(options)}] if subcommand else list(options)
    return {"name": group, "type": 1, "options": inner}


def _button(post, label):
    [button] = [button for row in post["components"] for button in row["components"] if button["label"] == label]
    return button


class Discord:
    token = "loopback-token"

    def __init__(self):
        self.bot = user("Earshot", bot=True)
        self.guilds, self.dms, self.interactions = [], {}, {}
        self.posts = []  # the bot's, as they now read
        self.files = {}  # on the CDN, by path
        self.threads_a_page = 100
        self.seconds_for_a_command = 30
        self.gateway, self.rest = Gateway(self), Rest(self)

    @asynccontextmanager
    async def open(self):
        routes = [web.get("/gateway", self.gateway.serve), web.get("/cdn/{path:.*}", self._file), *self.rest.routes()]
        async with serving(routes) as address:
            self.gateway_url = f"ws://{address}/gateway"
            self.settings = {"DISCORD_TOKEN": self.token, "DISCORD_API_URL": f"http://{address}/api"}
            self.settings["DISCORD_CDN_URL"] = f"http://{address}/cdn"
            yield self

    async def _file(self, request):
        path = request.match_info["path"]
        return web.Response(body=self.files[path]) if path in self.files else web.Response(status=404)

    def attach(self, name, content, **fields):
        """For a message's `attachments`, or a command's option."""
        self.files[id_ := snowflake()] = content
        url = f"{self.settings['DISCORD_CDN_URL']}/{id_}"
        return {"id": id_, "filename": name, "size": len(content), "url": url, **fields}

    def guild(self, owner, id_=None):
        self.guilds.append(Guild(self.bot, owner, self.gateway.emit, id_))
        return self.guilds[-1]

    def guild_of(self, channel):
        return next(guild for guild in self.guilds if guild.id == channel["guild_id"])

    def dm_with(self, user_id):
        existing = [dm for dm in self.dms.values() if dm["with"] == user_id]
        dm = existing[0] if existing else {"id": snowflake(), "type": 1, "with": user_id}
        return self.dms.setdefault(dm["id"], dm)

    def say_to_bot(self, person, text, channel=None, **fields):
        """A mention or, with no channel, a DM."""
        if channel:
            return self.guild_of(channel).post(person, channel, f"<@{self.bot['id']}> {text}", **fields)
        message = draft(person, self.dm_with(person["id"]), text, **fields)
        self.gateway.emit("MESSAGE_CREATE", message)
        return message

    def replies_to(self, message):
        return [post for post in self.posts if post.get("nonce", "").startswith(message["id"])]

    async def reply_to(self, message):
        """The reply as it first appears. One that is streamed goes on changing."""
        return (await until(lambda: self.replies_to(message)))[0]

    async def ask(self, person, text, channel=None, **fields):
        return (await self.reply_to(self.say_to_bot(person, text, channel, **fields)))["content"]

    async def command(self, person, name, where=None, /, locale="en-US", **options):
        values = {name: value["id"] if isinstance(value, dict) else value for name, value in options.items()}
        given = [{"name": name, "value": value} for name, value in values.items()]
        data = called(name, given)
        things = [value for value in options.values() if isinstance(value, dict)]
        data["resolved"] = {
            "users": {thing["id"]: thing for thing in things if "username" in thing},
            "attachments": {thing["id"]: thing for thing in things if "filename" in thing},
        }
        return await self._interact(person, where, {"type": 2, "data": data, "locale": locale})

    async def suggestions(self, person, name, where, **typed):
        """What the bot offers while an option of a subcommand is being typed."""
        given = [{"name": option, "value": value, "focused": True} for option, value in typed.items()]
        response = await self._first_response(self.begin(person, where, {"type": 4, "data": called(name, given)}))
        return [choice["value"] for choice in response["data"]["choices"]]

    async def menu(self, person, name, message):
        where = self.guild_of(message).channels[message["channel_id"]]
        return await self._interact(
            person, where, {"type": 2, "data": {"name": name, "type": 3, "target_id": message["id"]}}
        )

    async def whole(self, post):
        """All the text of a reply to a command that has buttons, and the part that holds them."""
        parts = await until(lambda: (found := self._parts(post))[-1]["components"] and found)
        return "\n".join(part["content"] for part in parts), parts[-1]

    def _parts(self, post):
        return [part for part in self.posts if part.get("token") == post["token"]]

    def sent_to(self, person):
        """The DMs that the bot began."""
        inbox = self.dm_with(person["id"])["id"]
        return [
            post
            for post in self.posts
            if post["channel_id"] == inbox and not post.keys() & {"message_reference", "token"}
        ]

    async def press(self, person, post, label, where=None):
        pressing = {"type": 3, "data": _button(post, label), "message": post}
        return await self._interact(person, where, pressing, original=post)

    async def fill_in(self, person, post, label, typed, where=None):
        """Presses a button that opens a form, and submits that."""
        token = self.begin(person, where, {"type": 3, "data": _button(post, label), "message": post})
        form = (await self._first_response(token))["data"]
        [field] = [row["component"] for row in form["components"]]
        assert len(typed) <= field["max_length"] and len(form["title"]) <= 45 >= len(form["components"][0]["label"])
        data = {"custom_id": form["custom_id"], "components": [{"type": 18, "component": {**field, "value": typed}}]}
        return await self._interact(person, where, {"type": 5, "data": data, "message": post}, original=post)

    async def _first_response(self, token):
        return (await until(lambda: self.interactions[token].get("acknowledged"))).body

    async def _interact(self, person, channel, fields, **state):
        token = self.begin(person, channel, fields, **state)
        return await until(
            lambda: next((post for post in self.posts if post.get("token") == token), None), self.seconds_for_a_command
        )

    def begin(self, person, channel, fields, **state):
        """Starts an interaction without waiting for its reply, and returns its token."""
        channel, token = channel or self.dm_with(person["id"]), snowflake()
        self.interactions[token] = {"channel": channel["id"], "began": monotonic(), **state}
        who = {"user": person, "context": 1}
        if "guild_id" in channel:
            who = {"guild_id": channel["guild_id"], "member": {"user": person}, "context": 0}
        event = {"id": token, "token": token, "application_id": self.bot["id"], "channel_id": channel["id"]}
        self.gateway.emit("INTERACTION_CREATE", {**event, **who, **fields})
        return token
