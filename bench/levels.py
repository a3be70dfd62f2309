"""Importing XP, ranks, cards and the leaderboard, in a server of 100,000 members."""

import asyncio
import random
import time

from bench.figures import spread, timed
from bench.running import open_archive, scratch
from bot.access.scope import Person, Place
from cogs.levels.board import Board, Earning
from cogs.levels.importing import read_totals
from tests.loopback.guild import Guild, user

_MEMBERS = 100_000


async def main() -> None:
    chance, bot = random.Random(0), user("Earshot")
    guild = Guild(bot, user("owner"), lambda event, data: None)
    ids = [int(guild.join(user(f"member {number}"))["id"]) for number in range(_MEMBERS)]
    file = "\n".join(["user_id,xp", *(f"{id_},{int(chance.lognormvariate(7, 1.5)) + 1}" for id_ in ids)]).encode()
    place = Place(int(guild.id), int(guild.channel("general")["id"]), private=True)
    with scratch() as folder:
        async with open_archive(folder) as app:
            app.directory.apply("READY", {"user": bot})
            app.directory.apply("GUILD_CREATE", guild.whole())
            board, began = Board(app), time.monotonic()
            await board.raise_to(int(guild.id), read_totals(file))
            print(f"import of {_MEMBERS:,} members: {time.monotonic() - began:.1f} s")
            request = await app.unprompted(Person(ids[0], "member"), place, "en")
            profile, leaderboard = (app.declared.commands[f"level {n}"].handler for n in ("profile", "leaderboard"))
            await profile(request)

            async def rank(account_id: int) -> int:
                return await board.rank(await board.standing(int(guild.id), account_id))

            async def measure(when: str) -> None:
                members, pages = chance.sample(ids, 50), chance.sample(range(1, _MEMBERS // 10), 50)
                print(when)
                for name, work, inputs in (
                    ("a member's rank", rank, members),
                    ("the whole profile, with its card and no avatar", lambda id_: profile(request, id_), members),
                    ("the first page", lambda page: leaderboard(request, page), [1] * 50),
                    ("any page", lambda page: leaderboard(request, page), pages),
                ):
                    print(f"  {name}: {spread((await timed(work, inputs))[1])}")

            await measure("straight after the import")
            await app.db.run("VACUUM (ANALYZE) level_xp")
            await board.credit("message", [Earning(int(guild.id), id_, 0, 20, 1) for id_ in chance.sample(ids, 2000)])
            await measure("after a vacuum and 2,000 awards")


if __name__ == "__main__":
    asyncio.run(main())
