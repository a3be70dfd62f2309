"""Times answers while a prolific person is erased, and while large channels are unindexed."""

import asyncio
import time
from collections.abc import Awaitable
from dataclasses import replace

from bench.figures import spread
from bench.timing.inputs import Inputs
from bench.timing.interfaces import Heard, OnDiscord
from bench.timing.server import LARGE, Server
from bot.storage.database import Database
from tests.loopback.guild import user


async def delete_much(db: Database, server: Server, owner: OnDiscord, inputs: Inputs) -> None:
    guild = server.guild
    asker = replace(owner, person=guild.join(user("Asker")))
    rooms = [channel for channel in guild.channels.values() if channel["parent_id"] == server.others["id"]]

    async def meanwhile(what: str, confirming: Awaitable[Heard], condition: str) -> None:
        """A question waits for the messages before it to be stored, so each follows some."""
        rows, times = f"FROM messages WHERE {condition}", []
        count, began = await db.value(f"SELECT count(*) {rows}"), time.monotonic()
        confirmed = asyncio.ensure_future(confirming)
        while not times or await db.value(f"SELECT true {rows} LIMIT 1"):
            for room, text in zip(rooms[len(times) :], inputs.paragraphs(3), strict=False):
                guild.post(asker.person, room, text)
            times.append((await asker.type(inputs.draw()["question"])).milliseconds)
        print(
            f"{what}, {count:,} messages: replied in {(await confirmed).milliseconds:.0f} ms, "
            f"done in {time.monotonic() - began:.0f} s; {len(times)} answers meanwhile, "
            f"{spread(times)}, at worst {max(times):.0f}"
        )

    ids = ", ".join(id_ for id_, channel in guild.channels.items() if channel["parent_id"] == server.largest["id"])
    await _make_prolific(db, int(owner.person["id"]), f"channel_id NOT IN ({ids})")
    await owner.type(f"/unindex channel:{server.largest['id']}")
    await meanwhile("Unindexing the largest channels", owner.press("Delete"), f"channel_id IN ({ids})")
    await owner.type("/privacy")
    await meanwhile("Erasing a person", owner.press("Delete", "DELETE"), f"author_id = {owner.person['id']}")


async def _make_prolific(db: Database, account_id: int, where: str) -> None:
    """Gives them the messages of those who wrote next most, until they have their share."""
    async with db.transaction():
        await db.run("SET LOCAL session_replication_role = replica")  # no words change, so no trigger has work
        await db.run(
            f"""
            UPDATE messages SET author_id = %(account)s WHERE author_id <> %(account)s AND id IN (
                SELECT id FROM messages WHERE {where}
                ORDER BY author_id = %(account)s DESC, count(*) OVER (PARTITION BY author_id) DESC
                LIMIT (SELECT sum(messages) / {LARGE} FROM corpus_sizes)
            )
            """,
            {"account": account_id},
        )
