"""Drives the real bot through one seed's operations, and notes every word that is where it must not be."""

import asyncio
import json
import re
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random

from bot.access.scope import DM, Person, Place
from bot.language.terms import term_ids
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.llm import calls, is_extraction, prompt_of, repeat_everything
from tests.loopback.rest import EPHEMERAL
from tests.running import running_on
from tests.simulation.words import words_in
from tests.simulation.world import TOPICS, World
from tests.test_privacy import DELETE, OPT_OUT, erase, privacy

# How often each happens, against the others. Every run has each at least once.
_ON_DISCORD = {"post": 330, "edit": 150, "delete": 130, "repeat": 80, "reorder": 40, "add_channel": 12}
_OF_ACCESS = {"overwrite": 85, "change_roles": 60, "change_thread_members": 25, "regrant": 15, "leave": 8}
_CHANGES = _ON_DISCORD | _OF_ACCESS | {"delete_channel": 3, "replace_role": 3}
_WITH_THE_BOT = {"ask": 25, "find": 15, "audit": 3, "erase": 2, "reindex": 1, "restart": 1}
_QUESTIONS = (
    *["what is the {topic} called?"] * 4,
    "what did {name} say about the {topic}?",
    "and the {topic}?",
    "what did we decide?",
    "what did I miss today?",
    "what do I need to do?",
    "what does {link} say?",
    "what is new in {channel}?",
)
_SECONDS_TO_RECONCILE = 60
_COMMANDS = "decisions", "catchup", "channels", "asks", "summary view"


@dataclass
class Outcome:
    counts: Counter = field(default_factory=Counter)
    leaks: list = field(default_factory=list)
    left: list = field(default_factory=list)  # deleted words that a table or a post still held


@cache
def _term_of(word):
    return str(*term_ids(word))


class Simulation:
    """An even seed has a chat model that repeats all that it is shown. An odd one has none."""

    def __init__(self, seed, discord, llm, database):
        self._random, self._discord, self._llm, self._database = Random(seed), discord, llm, database
        self._world, self._outcome = World(discord, self._random), Outcome()
        self._bot, self._app = AsyncExitStack(), None
        self._asking = None  # who, where, and whether privately
        self._meanwhile = []  # the changes to make while the model is writing
        self._checked = 0  # calls to Discord
        llm.script = self._model
        indexed = ",".join(category["id"] for category in self._world.categories.values())
        self.settings = {**discord.settings, "INDEXED_CHANNEL_IDS": indexed, "REQUESTS_PER_MINUTE": "100000"}
        self.settings |= {**llm.settings, "EXTRACTION_PAUSE_SECONDS": "1"} if seed % 2 == 0 else {}

    async def run(self, operations):
        """`settings` must be in the environment."""
        weights = _CHANGES | _WITH_THE_BOT
        names = [*weights, *self._random.choices(list(weights), list(weights.values()), k=operations - len(weights))]
        async with self._bot:
            await self._start()
            await self._set_up()
            for name in self._random.sample(names, len(names)):
                if name in _CHANGES:
                    self._change(name)
                else:
                    self._outcome.counts[name] += 1
                    await getattr(self, name)()
            await self._finish()
        return self._outcome

    # Operations

    async def ask(self):
        random, world, discord = self._random, self._world, self._discord
        guild, person, room = world.some_asker()
        how = random.choice(["mention", "mention", "mention", "ask", "search", random.choice(_COMMANDS)])
        text = random.choice(_QUESTIONS).format(
            topic=random.choice(TOPICS),
            name=random.choice(world.people)["global_name"],
            link=link(world.some_message() or dict.fromkeys(("guild_id", "channel_id", "id"), guild.id)),
            channel=f"<#{random.choice(world.rooms(guild))['id']}>",
        )
        races = ["edit", "delete", *_OF_ACCESS]
        self._meanwhile = random.choices(races, k=random.choice([0, 8]))
        await self._quiet()
        self._check_calls(None)
        private = room is None or how not in ("mention", "ask") or (how == "ask" and random.random() < 0.5)
        self._asking = person, room, private
        if how == "mention":
            discord.say_to_bot(person, text, room)
        else:
            options = {"ask": {"question": text, "private": private}, "search": {"words": text}}.get(how, {})
            reply = await discord.command(person, how, room, **options)
            private = room is None or bool(reply["flags"] & EPHEMERAL)
        await self._quiet()
        shown, self._asking = self._check_calls((person, room, private)), None
        self._outcome.counts["asked with words shown"] += bool(shown)
        if random.random() < 0.3 and (quoted := world.message_with(shown)):
            # At once, or other changes would take its derived data away, and hide a cascade that failed.
            self._change(random.choice(["edit", "delete"]), quoted)
            await self.audit()

    async def find(self):
        """Later checks would hide a fault in search's own SQL from any reply, so it is also called directly."""
        (_, person, room), app = self._world.some_asker(), self._app
        place = Place(int(room["guild_id"]), int(room["id"]), self._random.random() < 0.3) if room else DM
        text = f"what is the {self._random.choice(TOPICS)} called?"
        await self._quiet()
        request = replace(await app.unprompted(Person(int(person["id"]), ""), place, "en"), text=text)
        found = await app.memory.find(request.scope, await app.reader.read(request), fast=True)
        self._check("search found", words_in(found.messages), (person, room, place.private))

    async def erase(self):
        person = self._random.choice(self._world.people)
        opts_out = self._random.random() < 0.3
        await self._quiet()
        if person["id"] in self._world.opted_out:
            await self._discord.press(person, (await privacy(self._discord, person))[1], "Opt back in")
            self._world.opted_out.remove(person["id"])
        else:
            assert "deleted everything" in await erase(self._discord, person, OPT_OUT if opts_out else DELETE)
            self._world.erase(person)
            self._world.opted_out.update([person["id"]] * opts_out)
        await self._quiet()
        self._checked = len(self._discord.rest.calls)  # /privacy shows their own messages, wherever they are

    async def reindex(self):
        guild, owner = self._random.choice(self._world.guilds), self._world.owner
        room = self._random.choice(self._world.rooms(guild))
        await self._quiet()
        self._check_calls(None)
        offer = await self._discord.command(owner, "unindex", room)
        if offer["components"]:
            await self._discord.press(owner, offer, "Delete", room)
        await self._discord.command(owner, "index", room, private_threads=True)
        await self._quiet()
        self._check_calls((owner, room, True))

    async def restart(self):
        """Life goes on while the bot is away."""
        await self._quiet()
        await self._bot.aclose()
        self._world.is_heard = False
        for name in self._random.choices(list(_CHANGES), list(_CHANGES.values()), k=30):
            self._change(name)
        await self._start()

    async def audit(self):
        await self._quiet()
        held, words = self._held(), self._world.words
        self._outcome.left += [f"{word} is in the database" for word in sorted(held & words.deleted)]
        words.delete(words.unheard - held, heard=True)

    def _change(self, name, *arguments):
        self._outcome.counts[name] += 1
        getattr(self._world, name)(*arguments)

    # The bot

    async def _start(self):
        self._app = await self._bot.enter_async_context(running_on(self._discord))
        self._world.is_heard = True

    async def _set_up(self):
        """Private threads are archived too, and one server has the companion, which reads the room."""
        for guild in self._world.guilds:
            room, category = self._world.rooms(guild)[0], self._world.categories[guild.id]
            await self._discord.command(self._world.owner, "index", room, channel=category, private_threads=True)
        await self._discord.command(self._world.owner, "admin set", room, setting="companion", value="on")
        self._checked = len(self._discord.rest.calls)

    async def _finish(self):
        """What was deleted behind the bot's back must go once it can look, and so must its posts that quoted it."""
        words = self._world.words
        self._world.let_the_bot_read_everything()
        words.delete(words.unheard, heard=True)
        for _ in range(_SECONDS_TO_RECONCILE):
            if not (self._held() | self._posted()) & words.deleted or self._outcome.left:
                break
            await asyncio.sleep(1)
        await self.audit()
        self._outcome.left += [f"{word} is in a post" for word in sorted(self._posted() & words.deleted)]
        self._outcome.counts["deleted words"] = len(words.deleted)

    async def _caught_up(self):
        await self._discord.command(self._world.owner, "help")  # is answered after the events before it

    async def _quiet(self):
        """Returns when the bot has applied every event, and finished every reply."""
        await self._caught_up()
        await until(lambda: not any("Conversations." in repr(task.get_coro()) for task in asyncio.all_tasks()))

    # The model, and what is seen

    def _model(self, request):
        if is_extraction(request):
            return _extract_everything(request)
        if self._asking and "You are Earshot" in prompt_of(request):
            self._check("the model was shown", words_in(request), self._asking)
        if request.get("tools") and len(request["messages"]) == 2 and len(prompt_of(request)) % 4 == 0:
            return calls("search_messages", query=TOPICS[len(prompt_of(request)) // 4 % len(TOPICS)])
        return [self._race, repeat_everything(request)] if self._asking else repeat_everything(request)

    async def _race(self):
        if changes := self._meanwhile:
            self._meanwhile = []
            self._outcome.counts["asked during changes"] += 1
            for name in changes:
                self._change(name)
            await self._caught_up()

    def _check_calls(self, asking):
        """Checks what Discord has been sent since the last time. Returns the words in it."""
        sent, self._checked = self._discord.rest.calls[self._checked :], len(self._discord.rest.calls)
        shown = words_in([call.body for call in sent])
        self._check("a reply had", shown, asking)
        self._outcome.counts["shown before the deletion could be known"] += len(shown & self._world.words.unheard)
        return shown

    def _check(self, what, words, asking):
        self._outcome.counts["words checked"] += len(words)
        for word in sorted(self._world.words.forbidden(words, *asking) if asking else words):
            state = "deleted" if word in self._world.words.deleted else "hidden"
            self._outcome.leaks.append(f"{what} {word}, which is {state}")

    def _held(self):
        """The words that any table has, in the clear or as a search term."""
        dump = self._database.dump()
        numbers = set(re.findall(r"-?\d+", dump))
        return words_in(dump) | {word for word in self._world.words.homes if _term_of(word) in numbers}

    def _posted(self):
        """In the bot's lasting posts, where it has always been able to edit them."""
        reachable = {id_ for guild in self._world.guilds for id_ in guild.channels} - self._world.ever_hidden
        reachable |= set(self._discord.dms)
        lasting = [p for p in self._discord.posts if p["channel_id"] in reachable and not p["flags"] & EPHEMERAL]
        return words_in([post.get("content") for post in lasting]) - self._world.words.names


def _extract_everything(request):
    """Copies each message into a decision, an ask or a summary, so that derived data holds the words too."""
    lines = re.findall(r"^\[(\d+)\] [^\n]*?: (.*)", prompt_of(request), re.MULTILINE)
    decided = [(n, text) for n, text in lines if "We decided" in text]
    found = {
        "decisions": [{"message": n, "topic": text.split()[4], "outcome": text} for n, text in decided],
        "asks": [{"message": n, "of": "Bob", "task": text} for n, text in lines if "Please check" in text],
        "points": [{"message": n, "text": text} for n, text in lines[:5]],
    }
    return json.dumps(found)
