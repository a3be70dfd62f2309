"""Two servers with people in common, and the random things that happen on them."""

import copy
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from tests import rules
from tests.loopback.guild import user
from tests.rules import ADMINISTRATOR, CATEGORY, CONNECT, HISTORY, MANAGE_THREADS, TEXT, THREADS, VIEW, VOICE
from tests.simulation.words import Words, words_in

TOPICS = "launch", "budget", "venue", "logo", "server", "mascot", "contract", "menu"
_SAYINGS = "The {} is called {}", "We decided that the {} is {}", "Please check the {} named {}", "O {} se chama {}"
_PEOPLE = "Ana", "Bob", "Cleo", "Dev", "Eve", "Finn"
_MOST_CHANNELS = 12


class World:
    def __init__(self, discord, random):
        self._discord, self._random = discord, random
        self.owner, self.people = user("Olga"), [user(name) for name in _PEOPLE]
        self.guilds = [discord.guild(self.owner) for _ in range(2)]
        self.words = Words(discord.bot, self.guilds)
        self.is_heard = False  # whether the bot is running
        self.opted_out, self.ever_hidden = set(), set()
        self.categories, self._roles = {}, {}
        self._messages, self._erased, self._past_events = [], set(), []
        self._clock = datetime.now(UTC)
        self._deliver = discord.gateway.emit
        for guild in self.guilds:
            guild._emit = self._emit
            self.categories[guild.id] = guild.channel("everything", CATEGORY)
            self._roles[guild.id] = [guild.role(name) for name in ("red", "green", "blue")]
            for person in self.people:
                self._join(guild, person)
            for _ in range(4):
                self.add_channel(guild)

    # What people write

    def post(self):
        guild = self._guild()
        channel = self._random.choice(self.rooms(guild))
        author, word = self._random.choice(self.members(guild, channel)), self.words.new(channel["id"])
        others = [message for message in self._messages[-20:] if message["channel_id"] == channel["id"]]
        reply_to = copy.copy(self._random.choice(others)) if others and self._random.random() < 0.2 else None
        self._messages.append(message := guild.post(author, channel, self._saying(word), reply_to=reply_to))
        if author["id"] in self.opted_out:
            self._erase([message])

    def edit(self, message=None):
        if message := message or self.some_message():
            self._unsay([message])
            word = self.words.new(message["channel_id"])
            self._clock = max(datetime.now(UTC), self._clock + timedelta(milliseconds=1))  # as no two edits tie
            message |= {"content": self._saying(word), "edited_timestamp": self._clock.isoformat()}
            self._discord.guild_of(message).emit("MESSAGE_UPDATE", message)
            if message["id"] in self._erased:
                self._erase([message])

    def delete(self, first=None):
        if first := first or self.some_message():
            beside = [m for m in self._messages if m["channel_id"] == first["channel_id"] and m is not first]
            doomed = [first, *beside[: self._random.choice([0, 0, 0, 0, 3])]]
            self._unsay(doomed)
            self._messages = [message for message in self._messages if message not in doomed]
            self._discord.guild_of(first).delete(*doomed)

    def erase(self, person):
        """Their messages stay on Discord, and must never be held or shown again."""
        self._erase([message for message in self._messages if message["author"] is person])

    def some_message(self):
        """As often one of the latest as any other."""
        among = self._messages[self._random.choice([0, -5]) :]
        return self._random.choice(among) if among else None

    def message_with(self, words):
        return next((message for message in self._messages if words_in(message["content"]) & words), None)

    def _saying(self, word):
        return self._random.choice(_SAYINGS).format(self._random.choice(TOPICS), word)

    def _erase(self, messages):
        self._erased.update(message["id"] for message in messages)
        self.words.delete(words_in([message["content"] for message in messages]), heard=True)

    def _unsay(self, messages):
        heard = self._hears(messages[0]["guild_id"], messages[0]["channel_id"])
        self.words.delete(words_in([message["content"] for message in messages]), heard=heard)
        if not heard:  # Discord replays nothing across such a gap
            ids = {message["id"] for message in messages}
            self._past_events = [(name, data) for name, data in self._past_events if data.get("id") not in ids]

    # Who may read what

    def change_roles(self):
        self._join(self._guild(), self._random.choice(self.people))

    def leave(self):
        guild, person = self._guild(), self._random.choice(self.people)
        if person["id"] in guild.members:
            guild.leave(person)

    def regrant(self):
        guild = self._guild()
        powers = self._random.choice([0, 0, 0, VIEW, MANAGE_THREADS, ADMINISTRATOR])
        guild.grant(self._random.choice(self._roles[guild.id]), powers)

    def replace_role(self):
        guild = self._guild()
        guild.delete_role(old := self._roles[guild.id].pop(0))
        self._roles[guild.id].append(guild.role(old["name"]))

    def overwrite(self):
        guild = self._guild()
        channel = self._random.choice([room for room in self.rooms(guild) if room["type"] not in THREADS])
        who = self._random.choice([*[guild.roles[guild.id]] * 3, *self._roles[guild.id], *self.people, guild.bot])
        bit = self._random.choice([VIEW, VIEW, HISTORY, CONNECT])
        del channel["permission_overwrites"][:-3]  # or in time every channel would be closed to someone
        guild.overwrite(channel, who, **self._random.choice([{}, {"allow": bit}, {"deny": bit}]))
        if self._random.random() < 0.7:
            guild.overwrite(channel, guild.bot, allow=VIEW | HISTORY | CONNECT)

    def change_thread_members(self):
        guild = self._guild()
        if threads := [room for room in self.rooms(guild) if room["type"] == rules.PRIVATE_THREAD]:
            thread, person = self._random.choice(threads), self._random.choice(self.members(guild))
            (guild.uninvite if person["id"] in guild.invited[thread["id"]] else guild.invite)(thread, person)

    def add_channel(self, guild=None):
        guild, name, roll = guild or self._guild(), self.words.new_name(), self._random.random()
        if len(guild.channels) >= _MOST_CHANNELS:
            self.delete_channel(guild)
        parents = [room for room in self.rooms(guild) if room["type"] == TEXT]
        if parents and roll < 0.4:
            invited = self._some(self.members(guild)) if roll < 0.2 else None
            channel = guild.thread(self._random.choice(parents), name, invited=invited)
        else:
            only = self._some(self._roles[guild.id]) if self._random.random() < 0.4 else None
            kind, nsfw = VOICE if roll > 0.9 else TEXT, 0.8 < roll < 0.9
            channel = guild.channel(name, kind, only, self.categories[guild.id], nsfw)
        self.words.homes[name] = int(channel["id"])

    def delete_channel(self, guild=None):
        guild = guild or self._guild()
        channel = self._random.choice(self.rooms(guild))
        if channel["type"] in THREADS or sum(room["type"] not in THREADS for room in self.rooms(guild)) > 2:
            heard, before = channel["type"] not in THREADS or self._hears(guild.id, channel["id"]), set(guild.channels)
            guild.delete_channel(channel)
            gone = before - set(guild.channels)
            doomed = (word for word, home in self.words.homes.items() if str(home) in gone)
            self.words.delete(doomed, heard=heard and self.is_heard)
            self._messages = [message for message in self._messages if message["channel_id"] not in gone]
            if not self.is_heard:
                self._past_events = [event for event in self._past_events if event[1]["channel_id"] not in gone]

    def let_the_bot_read_everything(self):
        for guild in self.guilds:
            guild.grant(guild.bot_role, ADMINISTRATOR)

    def some_asker(self):
        """A server, one of its members, and a room there that they share with the bot, or None for a DM."""
        guild = self._guild()
        room = self._random.choice([None, None, None, *filter(guild.bot_sees, self.rooms(guild))])
        return guild, self._random.choice(self.members(guild, room)), room

    def rooms(self, guild):
        return [channel for channel in guild.channels.values() if channel["type"] != CATEGORY]

    def members(self, guild, room=None):
        """Those who can see the room, if one is given."""
        here = [person for person in (self.owner, *self.people) if person["id"] in guild.members]
        return [person for person in here if room is None or rules.sees(guild, person["id"], room)]

    def _guild(self):
        return self._random.choice(self.guilds)

    def _join(self, guild, person):
        guild.join(person, *self._some(self._roles[guild.id]))

    def _some(self, things):
        return [thing for thing in things if self._random.random() < 0.5]

    # How events arrive

    def repeat(self):
        """Any earlier event about a message, however stale."""
        if self._past_events:
            name, data = self._random.choice(self._past_events[self._random.choice([0, -10]) :])
            if self.is_heard:
                self._deliver(name, data)

    def reorder(self):
        """The events of a few changes arrive in any order, some of them twice."""
        with self._held_back() as events:
            for change in self._random.choices([self.post, self.edit, self.delete], k=4):
                change()
        events += self._some(events)
        for event in self._random.sample(events, len(events)):
            self._deliver(*event)

    @contextmanager
    def _held_back(self):
        events, deliver = [], self._deliver
        self._deliver = lambda *event: events.append(event)
        yield events
        self._deliver = deliver

    def _emit(self, name, data):
        """Discord tells the bot nothing of what happens in a place that it cannot see."""
        guild = self._discord.guild_of(data)
        self.ever_hidden.update(id_ for id_, channel in guild.channels.items() if not guild.bot_sees(channel))
        inside = data["id"] if name == "THREAD_MEMBERS_UPDATE" else data.get("channel_id")
        if self.is_heard and (inside is None or self._hears(guild.id, inside)):
            self._deliver(name, data := copy.deepcopy(data))
            if name.startswith("MESSAGE_") and (data.get("author") or {}).get("id") != guild.bot["id"]:
                self._past_events.append((name, data))

    def _hears(self, guild_id, channel_id):
        guild = self._discord.guild_of({"guild_id": guild_id})
        return self.is_heard and guild.bot_sees(guild.channels[channel_id])
