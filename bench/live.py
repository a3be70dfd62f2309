"""The running bot against a loopback Discord: answers, capture, embedding, stalls, memory and scopes."""

import argparse
import asyncio
import json
import random
import time
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

from bench.chat import message_of, rows
from bench.figures import keep, spread, timed, watching
from bench.peers import Windows
from bench.running import bot_process, fresh_install, open_archive, scratch
from bench.scale_data import peak_megabytes, talk
from bot.access.directory import Directory
from bot.access.scope import Person, Place
from bot.app import App
from bot.frontends.terminal import request_for
from tests.loopback.discord import Discord, until
from tests.loopback.guild import Guild, link, user
from tests.loopback.llm import Llm, prompt_of
from tests.rules import VIEW
from tests.running import running_on

_CALL, _PROMPT_TOKEN, _OUTPUT_TOKEN = 0.4, 0.00005, 0.01  # the scripted model's seconds
_SENTENCE = ["It", *[" was"] * 20, " [", "1", "]", ". "]  # 25 tokens
_ANSWER = [*_SENTENCE * 5, "Finally", *_SENTENCE[1:]]
_VERDICT = ["YES"]


def paced(request: dict) -> list:
    """A token is taken to be four characters of prompt."""
    size = len(prompt_of(request) + json.dumps(request.get("tools") or ""))
    start = time.monotonic() + _CALL + _PROMPT_TOKEN * size / 4

    async def wait(tokens: int) -> None:
        await asyncio.sleep(start + tokens * _OUTPUT_TOKEN - time.monotonic())

    tokens = _VERDICT if prompt_of(request).startswith("Verdict") else _ANSWER
    return [part for number, token in enumerate(tokens, 1) for part in (partial(wait, number), token)]


def fill(guild: Guild, chat: Path, size: int) -> None:
    people, channels, now = {}, {}, datetime.now(UTC)
    for row in talk(chat, size):
        if row["author"] not in people:
            people[row["author"]] = guild.join(user(row["author"]))
        if row["channel"] not in channels:
            channels[row["channel"]] = guild.channel(row["channel"])
        guild.post(
            people[row["author"]], channels[row["channel"]], row["text"], ago=now - datetime.fromisoformat(row["ts"])
        )


async def backfill(app: App, guild: Guild, size: int) -> None:
    """The loopback Discord shares the event loop, so its work counts as the bot's."""
    done = "SELECT count(*) = %s AND NOT EXISTS (SELECT FROM unembedded) FROM corpus_progress WHERE oldest = 0"
    delays, [channel, *_] = [], guild.channels.values()

    async def is_searchable(word: str, url: str) -> bool:
        request = await request_for(app, word)
        findings = await app.memory.find(request.scope, await app.reader.read(request), fast=True)
        return url in [found.url for found in findings.messages]

    async with watching() as seen:
        while not await app.db.value(done, [len(guild.channels)]):
            word, posted = f"marker{len(delays)}x", time.monotonic()
            await until(partial(is_searchable, word, link(guild.post(guild.owner, channel, word))))
            delays.append((time.monotonic() - posted) * 1000)
            await asyncio.sleep(3)
    print(f"backfill and embedding of {size:,} messages: {seen.seconds:.0f} s")
    print(f"  longest stall of the event loop: {seen.stall:.0f} ms")
    print(f"  a live message, until a search returns it: {spread(delays)}, at most {max(delays):.0f} ms")


async def embedding(chat: Path, size: int) -> None:
    with scratch() as folder:
        async with open_archive(folder, embedding_model=None) as app:
            await app.archive.store([message_of(row, position) for position, row in enumerate(talk(chat, size))])
            await app.models.warm_up(reranker=False)
            _, [milliseconds] = await timed(app.memory.embed_backlog, [lambda count: None])
            embedded = await app.db.value("SELECT count(*) FROM vectors")
    print(f"embedding: {size / milliseconds * 1000:.0f} archived messages/s; {embedded / size:.0%} need a vector")


async def answers(app: App, discord: Discord, llm: Llm, questions: list[str]) -> None:
    [guild], windows, times = discord.guilds, Windows(app), defaultdict(list)
    await windows.build(embed=False)
    scope, chat, [channel, *_] = await app.archive.everything(), app.models.chat, guild.channels.values()
    llm.script = paced
    await discord.ask(guild.owner, questions[0], channel)
    await asyncio.sleep(3)
    for question in questions[1:]:
        await discord.command(guild.owner, "new", channel)
        llm.requests.clear()
        began = time.monotonic()
        reply = await discord.reply_to(discord.say_to_bot(guild.owner, question, channel))
        first = time.monotonic() - began
        if not llm.requests:  # it asked which person was meant, or had nothing to read
            continue
        await until(lambda reply=reply: "Finally" in reply["content"])
        times["first words"].append(first)
        times["complete"].append(time.monotonic() - began)
        times["calls"].append(len(llm.requests))
        times["prompt"].append(sum(len(prompt_of(r) + json.dumps(r["tools"])) for r in llm.requests))

        began = time.monotonic()
        context = "\n\n".join(text for _, text in await windows.search(scope, question))
        for step in ("Verdict", "Answer"):
            await chat.complete([{"role": "user", "content": f"{step}: {question}\n{context}"}], (), lambda text: None)
        await app.platform.post(int(channel["id"]), "The answer")
        times["windows"].append(time.monotonic() - began)
        times["windows' prompts"].append(2 * len(context))
    middle = {name: median(values) for name, values in times.items()}
    print(f"medians of {len(times['calls'])} mentions; the window recipe posts after {middle['windows']:.2f} s")
    for name in ("first words", "complete"):
        print(f"  {name}: {middle[name]:.2f} s, {middle['windows'] / middle[name]:.2f} times as fast")
    ratio = middle["prompt"] / middle["windows' prompts"]
    print(f"  at most {max(times['calls'])} call and {max(times['prompt'])} characters, {ratio:.2f} of the recipe's")
    keep("live", middle)


async def memory(discord: Discord, questions: list[str], what: str) -> None:
    [guild], identified = discord.guilds, discord.gateway.identifies
    async with bot_process() as process_id:
        await until(lambda: discord.gateway.identifies > identified, 120)
        for question in questions:
            await discord.ask(guild.owner, question)
            await asyncio.sleep(2)
        print(f"peak memory during backfill, embedding and answers, with {what}: {peak_megabytes(process_id):.0f} MB")


async def scopes() -> None:
    chance, directory, bot = random.Random(0), Directory(), user("Earshot")
    guild = Guild(bot, user("owner"), lambda event, data: directory.apply(event, data))
    roles = [guild.role(f"role{number}") for number in range(100)]
    people = [guild.join(user(f"p{number}"), *chance.sample(roles, 3)) for number in range(100_000)]
    channels = [
        guild.channel(f"c{n}", only=[*chance.sample(roles, 4), chance.choice(people)] if n % 2 else None)
        for n in range(500)
    ]
    directory.apply("READY", {"user": bot})
    directory.apply("GUILD_CREATE", guild.whole())

    def scope(_: object) -> None:
        place = Place(int(guild.id), int(chance.choice(channels)["id"]), private=False)
        directory.scope(Person(int(chance.choice(people)["id"]), ""), place)

    def after_a_change(number: int) -> None:
        guild.join(chance.choice(people), *chance.sample(roles, 3))
        guild.overwrite(chance.choice(channels), chance.choice(roles), allow=VIEW)
        scope(number)

    scope(None)
    print(f"scope for 100,000 members and 500 channels: {spread((await timed(scope, range(200)))[1])}")
    print(f"  a role change, an overwrite and the next scope: {spread((await timed(after_a_change, range(50)))[1])}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chat", type=Path, help="JSON Lines with channel, author, ts and text")
    parser.add_argument("questions", type=Path, help="JSON Lines with a question")
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--only", choices=["embedding"])
    arguments = parser.parse_args()
    await embedding(arguments.chat, arguments.size)
    if arguments.only:
        return
    questions = [row["question"] for row in rows(arguments.questions)][:21]
    async with Discord().open() as discord, Llm().open() as llm:
        fill(guild := discord.guild(user("owner")), arguments.chat, arguments.size)
        plain = discord.settings | {"INDEXED_CHANNEL_IDS": ",".join(guild.channels), "EXTRACTION_PAUSE_SECONDS": "3600"}
        with fresh_install(**plain):
            await memory(discord, questions[:10], "default settings")
        with fresh_install(**plain, **llm.settings):
            await memory(discord, questions[:10], "a chat model")
        with fresh_install(**plain, **llm.settings):
            async with running_on(discord) as app:
                await backfill(app, guild, arguments.size)
                await answers(app, discord, llm, questions)
    await scopes()


if __name__ == "__main__":
    asyncio.run(main())
