"""Reading each kind of file at its usual size and at ten times that, in the running bot; and searching files."""

import argparse
import asyncio
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from bench import media_files as make
from bench.figures import spread, timed, watching
from bench.running import fresh_install
from bench.scale_data import peak_megabytes
from bot.access.scope import DM
from bot.app import App
from bot.frontends.discord.translate import attachment
from bot.frontends.terminal import request_for
from bot.settings import read
from cogs.media.kinds import MediaSettings, format_of
from cogs.media.reader import Purpose, Reader
from tests.loopback.discord import Discord, until
from tests.loopback.guild import user
from tests.running import running_on

# A name, its maker, the usual size and that size's unit.
_KINDS = {
    "documents": [
        ("text.pdf", make.pdf, 30, "pages"),
        ("a.docx", make.word, 300, "paragraphs"),
        ("a.xlsx", make.excel, 2000, "rows"),
        ("a.pptx", make.slides, 20, "slides"),
        ("a.csv", make.table, 5000, "rows"),
        ("a.html", make.page, 300, "paragraphs"),
        ("a.json", make.records, 3000, "records"),
        ("a.log", make.log, 5000, "lines"),
        ("photo.jpg", make.photo, 2, "megapixels"),
    ],
    "ocr": [("screenshot.png", make.screenshot, 5, "lines"), ("scan.pdf", make.scan, 1, "pages")],
    "speech": [
        ("voice.ogg", make.recording, 6, "s"),
        ("video.mkv", partial(make.recording, video=True), 6, "s"),
    ],
}


def _parsers_megabytes() -> list[float]:
    with suppress(OSError):
        children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
        return [peak_megabytes(int(id_)) for id_ in children if b"parsers" in Path(f"/proc/{id_}/cmdline").read_bytes()]
    return []


async def reading(app: App, discord: Discord, group: str) -> None:
    settings = read(MediaSettings, "media_").model_copy(update={"ocr": group == "ocr", "speech": True})
    reader, purpose = Reader(app, settings), Purpose(vision=group != "ocr")
    for name, maker, usual, unit in _KINDS[group]:
        for size in (usual, 10 * usual):
            file = attachment(discord.attach(name, maker(size)))
            held = {0.0}
            async with watching(lambda held=held: held.update(_parsers_megabytes())) as seen:
                contents = await reader.attachment(file, format_of(name), DM, purpose)
            assert (contents.parts or contents.pictures) and not contents.notes, contents.notes
            print(
                f"{name}, {size:,} {unit}, {file.size / 1024:,.0f} KB: {seen.seconds:.2f} s, {max(held):.0f} MB, "
                f"longest stall {seen.stall:.0f} ms"
            )


async def searching(app: App, discord: Discord) -> None:
    [guild] = discord.guilds
    [channel] = guild.channels.values()
    [files] = [context.handler for context in app.declared.contexts if context.cog.name == "media"]

    async def found(text: str) -> list:
        request = await request_for(app, text)
        return await files(request, await app.reader.read(request))

    async def added_time(what: str, questions: list[str]) -> None:
        requests = [await request_for(app, text) for text in questions]
        asked = [(request, await app.reader.read(request)) for request in requests]
        print(f"added to {what}: {spread((await timed(lambda pair: files(*pair), asked))[1])}")

    unrelated = [f"when is the launch of version {word}?" for word in ("one", "two", "three", "four")] * 5
    await added_time("a question where there are no files", unrelated)
    for name, content, word in (
        ("100 pages.pdf", make.pdf(100, "The turbine warranty"), "turbine warranty"),
        ("5 MB.log", make.log(56_000) + b"\nkernel panic", "kernel panic"),
    ):
        file = discord.attach(name, content)
        async with watching() as seen:
            posted = guild.post(guild.owner, channel, "", attachments=[file])
            await until(
                partial(app.db.value, "SELECT true FROM media_files WHERE message_id = %s", [int(posted["id"])])
            )
            assert await found(word)
        print(f"{name}: searchable {seen.seconds:.1f} s after it is posted, longest stall {seen.stall:.0f} ms")
        await app.db.run("DELETE FROM media_vectors WHERE embedding IS NULL")  # so that embedding does not run on
        async with watching() as seen:
            assert word in await discord.ask(guild.owner, f"{word}?", attachments=[file])
        print(f"  attached to a question: answered in {seen.seconds:.1f} s, longest stall {seen.stall:.0f} ms")
    parts = await app.db.value("SELECT count(*) FROM media_parts")
    await added_time(f"a question that none of {parts:,} parts bears on", unrelated)
    await added_time("one that many bear on", [make.words(4) for _ in range(10)])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=[*_KINDS, "search"])
    groups = parser.parse_args().groups
    async with Discord().open() as discord:
        channel = discord.guild(user("owner")).channel("general")
        with fresh_install(**discord.settings, INDEXED_CHANNEL_IDS=channel["id"]):
            async with running_on(discord) as app:
                for group in groups:
                    await (searching(app, discord) if group == "search" else reading(app, discord, group))


if __name__ == "__main__":
    asyncio.run(main())
