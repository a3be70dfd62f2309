"""A copy of an archive that looks lived in, and the loopback server that it is the archive of."""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.chat import SERVER
from bench.running import WORK, scratch
from bot.storage.database import Database
from tests.community import give_avatar
from tests.loopback.discord import Discord
from tests.loopback.guild import Guild, user
from tests.loopback.rest import Call
from tests.rules import CATEGORY

Raw = dict[str, Any]
LARGE = 20  # what is erased, and what is unindexed, is each at least one in so many of the messages


@contextmanager
def copy_of(messages: int) -> Iterator[Path]:
    """A DATA_DIR."""
    if not (kept := WORK / str(messages)).is_dir():
        raise SystemExit(f"There is no {kept}. Run `bench scale` with that size first.")
    with scratch() as folder:
        yield Path(shutil.copytree(kept, folder / "state", ignore=shutil.ignore_patterns(".s.PGSQL*")))


async def live_in(db: Database) -> None:
    await db.run("DROP TABLE IF EXISTS windows")  # a baseline's
    await db.run(Path(__file__).with_name("lived_in.sql").read_text())
    await db.run("VACUUM (ANALYZE, INDEX_CLEANUP OFF)")
    await db.run("CHECKPOINT")


@dataclass(frozen=True)
class Server:
    """Its owner is whoever wrote most, and so has most of everything."""

    guild: Guild
    lobby: Raw  # a new channel, in which to ask
    forum: Raw
    role: Raw
    largest: Raw  # a category of the largest channels
    others: Raw

    @property
    def settings(self) -> dict[str, str]:
        indexed = f"{self.largest['id']},{self.others['id']}"
        return {"INDEXED_CHANNEL_IDS": indexed, "OPERATOR_IDS": self.guild.owner["id"]}


async def mirror(db: Database, discord: Discord) -> Server:
    authors = await db.rows("SELECT author_id, max(author) FROM messages GROUP BY 1 ORDER BY count(*) DESC, 1")
    owner, *members = (user(name, id=str(id_)) for id_, name in authors)
    give_avatar(discord, owner, "navy")
    guild = discord.guild(owner, str(SERVER))
    for member in members:
        guild.join(member)
    guild.grant(guild.bot_role, 8)  # Administrator
    guild.move_role(guild.bot_role, 2)
    largest, others = guild.channel("largest", CATEGORY), guild.channel("others", CATEGORY)
    channels = await db.rows(
        f"""
        SELECT id, name, sum(messages) OVER (ORDER BY messages DESC, id) - messages < sum(messages) OVER () / {LARGE}
        FROM channels JOIN corpus_sizes ON channel_id = id
        """
    )
    for id_, name, is_large in channels:
        channel = guild.channels.pop(guild.channel(name, parent=largest if is_large else others)["id"])
        guild.channels[str(id_)] = channel | {"id": str(id_)}
    histories = {f"/channels/{id_}/messages" for id_, _, _ in channels}

    async def withhold_history(call: Call) -> None:  # or the bot would find every message deleted
        if call.method == "GET" and call.path in histories:
            await asyncio.Event().wait()

    discord.rest.interfere = withhold_history
    forum = guild.forum("help", ["Solved"]) | {"parent_id": others["id"]}
    guild.channels[forum["id"]] = forum
    return Server(guild, guild.channel("lobby", parent=others), forum, guild.role("regulars"), largest, others)
