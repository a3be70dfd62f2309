"""A busy server with every community cog on: messages lost, and the time to acknowledge a slash command."""

import argparse
import asyncio
import itertools
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bench.chat import rows
from bench.figures import spread
from bench.running import bot_process, fresh_install
from bot.access.server import SEND_IN_THREADS
from bot.app import App, open_app
from bot.settings import Settings, read
from cogs.levels.rules import MESSAGE_XP
from tests.community import choose
from tests.loopback.discord import Discord, called, until
from tests.loopback.guild import Guild, user
from tests.loopback.llm import Llm

_COGS = "companion", "helpdesk", "levels", "fun"
_COMMANDS = "level profile", "level leaderboard", "fun compliment", "unanswered"
_SECONDS_TO_CATCH_UP = 240


@dataclass
class Crowd:
    guild: Guild
    people: list[dict]
    channels: list[dict]
    forum: dict
    texts: list[str]
    sent: list[int] = field(default_factory=list)
    chance: random.Random = field(default_factory=lambda: random.Random(0))

    def say(self) -> None:
        author, channel = self.chance.choice(self.people), self.chance.choice(self.channels)
        self.sent.append(int(self.guild.post(author, channel, self.texts[len(self.sent) % len(self.texts)])["id"]))

    def ask(self, *tags: str) -> dict:
        text = self.chance.choice([text for text in self.texts[:5000] if "?" in text])
        return self.guild.forum_post(self.chance.choice(self.people), self.forum, text[:60], text, tags)


async def steadily(rate: float, seconds: float, work: Callable[[], object]) -> None:
    """Keeps to the clock, however slow the bot is."""
    began = time.monotonic()
    for done in range(int(rate * seconds)):
        await asyncio.sleep(began + done / rate - time.monotonic())
        work()


async def load(app: App, discord: Discord, llm: Llm, crowd: Crowd, rate: int, seconds: int) -> None:
    names, commands, answered = itertools.cycle(_COMMANDS), [], []
    discord.interactions.clear()
    llm.requests.clear()

    def command() -> None:
        name = next(names)
        person = crowd.guild.owner if name == "unanswered" else crowd.chance.choice(crowd.people)
        commands.append(discord.begin(person, crowd.channels[0], {"type": 2, "data": called(name)}))

    await asyncio.gather(
        steadily(rate, seconds, crowd.say),
        steadily(0.5, seconds, lambda: crowd.sent.append(int(crowd.ask()["id"]))),
        steadily(2, seconds, command),
    )
    ended, count = time.monotonic(), "SELECT count(*) FROM messages WHERE id = ANY(%s::bigint[])"
    while (stored := await app.db.value(count, [crowd.sent])) < len(crowd.sent):
        if time.monotonic() - ended > _SECONDS_TO_CATCH_UP:
            break
        await asyncio.sleep(0.5)
    behind = time.monotonic() - ended
    await asyncio.sleep(3)  # for the last batch of XP, and the last replies
    credited = await app.db.value("SELECT coalesce(sum(xp), 0)::bigint FROM level_xp") // MESSAGE_XP.default
    acknowledged = [(one["acknowledged"].at - one["began"]) * 1000 for one in discord.interactions.values()]
    for call in discord.rest.calls:
        if (
            call.method == "PATCH"
            and call.path.endswith("@original")
            and (token := call.path.split("/")[3]) in commands
        ):
            answered.append((call.at - discord.interactions[token]["began"]) * 1000)
    print(f"{len(crowd.sent):,} messages in {seconds} s; the archive had them {behind:.1f} s after the last")
    print(f"  lost: {len(crowd.sent) - stored} from the archive, {len(crowd.sent) - credited} from XP")
    print(f"  {len(commands)} commands acknowledged: {spread(acknowledged)}, at most {max(acknowledged):.0f} ms")
    print(f"  {len(answered)} answered: {spread(answered)}, at most {max(answered):.0f} ms")
    waiting = await app.db.value("SELECT count(*) FROM helpdesk_posts WHERE due_at IS NOT NULL")
    print(f"  help posts yet to be matched: {waiting}; model calls: {len(llm.requests)}")
    print(f"  messages yet to be embedded: {await app.db.value('SELECT count(*) FROM unembedded'):,}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chat", type=Path, help="JSON Lines with a text")
    parser.add_argument("--rate", type=int, default=200, help="messages a second")
    parser.add_argument("--seconds", type=int, default=30)
    arguments = parser.parse_args()
    texts = [row["text"][:2000] for row in rows(arguments.chat)[:50_000]]
    async with Discord().open() as discord, Llm().open() as llm:
        llm.script = lambda request: '{"action": "silence"}'  # from which the extraction model's readers get nothing
        guild = discord.guild(user("owner"))
        guild.grant(guild.bot_role, SEND_IN_THREADS)
        people = [guild.join(user(f"member {number}")) for number in range(2000)]
        channels, forum = [guild.channel(f"talk-{number}") for number in range(50)], guild.forum("help", ["Solved"])
        crowd = Crowd(guild, people, channels, forum, texts)
        solved = [crowd.ask("Solved") for _ in range(20)]
        indexed = ",".join(channel["id"] for channel in (*channels, forum))
        with fresh_install(**discord.settings, **llm.settings, INDEXED_CHANNEL_IDS=indexed, REQUESTS_PER_MINUTE="1000"):
            async with open_app(read(Settings)) as app:
                print("on:", ", ".join(cog.name for cog in app.declared.cogs if cog.name in _COGS))
                # Every message earns XP, which is the most work and shows any that is missed.
                earning = {"xp_cooldown_seconds": 0, "xp_min_length": 0, "level_announcements": True}
                await choose(app, guild, **dict.fromkeys(_COGS, True), **earning, ambient="on")
                async with bot_process():
                    ready = "SELECT count(*) >= %s FROM corpus_progress WHERE oldest = 0"
                    await until(lambda: app.db.value(ready, [len(channels) + len(solved)]), 120)
                    await load(app, discord, llm, crowd, arguments.rate, arguments.seconds)


if __name__ == "__main__":
    asyncio.run(main())
