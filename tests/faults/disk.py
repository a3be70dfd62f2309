"""A small file system fills up, and later has space again. Mounting one needs root."""

import errno
import subprocess
from contextlib import contextmanager, suppress

import psycopg

from tests.faults.crashes import check_a_restore
from tests.faults.stage import staged
from tests.loopback.guild import link

_PAGE = 4096


@contextmanager
def small_disk(path, megabytes=400):
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", path], check=True)
    try:
        yield path
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)


@contextmanager
def full(disk, megabytes_left=0):
    """Logs and ledgers are first padded, as the rest of a file's last page would still take some lines."""
    for path in (*disk.rglob("earshot.log"), *disk.rglob("*.jsonl")):
        with path.open("ab") as file:
            file.write(b"\n" * (-file.tell() % _PAGE))
    with (disk / "ballast").open("wb", buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(1 << 20))
        except OSError as error:
            assert error.errno == errno.ENOSPC
        ballast.truncate(ballast.tell() - (megabytes_left << 20))
    try:
        yield
    finally:
        (disk / "ballast").unlink()


def use_up_the_write_ahead_log(stage):
    with suppress(psycopg.OperationalError):
        for _ in range(20):
            stage.database.run("SELECT pg_switch_wal(), pg_logical_emit_message(true, 'stage', '')")


async def full_during_ingest(folder, postgres_stops):
    """Postgres refuses writes or, once it needs a new file for its write-ahead log, stops and cannot start."""
    with small_disk(folder / "disk") as disk:
        async with staged(folder, disk / "state") as stage:
            guild, discord, log = stage.guild, stage.discord, disk / "state/logs/earshot.log"
            doomed = guild.post(stage.ana, stage.general, "The code word is walrus")
            await stage.start()
            await stage.agrees()
            await stage.make_promises()
            quoting = await discord.reply_to(discord.say_to_bot(stage.bob, "what is the code word?", stage.general))
            with full(disk):
                if postgres_stops:
                    use_up_the_write_ahead_log(stage)
                stage.chatter(stage.bob, 300)
                guild.delete(doomed)
                question = discord.say_to_bot(stage.bob, "what is the code word?")
                await stage.until(lambda: discord.replies_to(question))
                assert "database" in discord.replies_to(question)[0]["content"]
                assert "database" in (await discord.command(stage.ana, "remind", when="in 1 hour", what="x"))["content"]
                assert ("is full. Free some space" if postgres_stops else "DiskFull") in stage.log
                launch, logged = guild.post(stage.ana, stage.general, "The launch is on 14 March"), log.stat().st_size
            await stage.agrees()
            await stage.until(lambda: "I withdrew this answer" in quoting["content"])
            assert not stage.database.holds("walrus")
            assert link(launch) in await discord.ask(stage.bob, "when is the launch?")
            await stage.check_promises()
            await discord.command(stage.olga, "operator restart")
            await stage.until(lambda: "Connected as" in log.read_text()[logged:])
            assert len(discord.replies_to(question)) == 1 and "Logging error" not in stage.log


async def full_for_long(folder):
    """More is said than may wait in memory, so the rest is read from Discord afterwards."""
    with small_disk(folder / "disk") as disk:
        async with staged(folder, disk / "state") as stage:
            await stage.start()
            await stage.agrees()
            with full(disk):
                stage.guild.post(stage.ana, stage.general, "the first to wait")
                assert "database" in await stage.discord.ask(stage.bob, "anything?")
                posts = stage.chatter(stage.bob, 10_500)
                stage.guild.delete(posts[0], posts[-1])
                await stage.until(lambda: "will be read from Discord" in stage.log)
            await stage.agrees()


async def full_at_a_restart(folder):
    """The bot stops in good order, says why it cannot start, and later catches up with what it had not stored."""
    with small_disk(folder / "disk") as disk:
        async with staged(folder, disk / "state") as stage:
            doomed = stage.guild.post(stage.ana, stage.general, "a walrus")
            await stage.start()
            await stage.agrees()
            await stage.make_promises()
            with full(disk):
                use_up_the_write_ahead_log(stage)
                stage.guild.delete(doomed)
                stage.guild.post(stage.ana, stage.general, "said meanwhile")
                await stage.until(lambda: "is full" in stage.log)
                await stage.stop()
                assert await (await stage.earshot("run")).wait() == 1
                assert stage.log.endswith("is full. Free some space.\n")
            await stage.start()
            await stage.agrees()
            await stage.check_promises()


async def full_during_backup(folder):
    """A backup stops short of the space that the database needs, and is made once there is enough."""
    with small_disk(folder / "disk") as disk:
        async with staged(folder, disk / "state") as stage:
            backups = stage.data_dir / "backups"
            stage.guild.post(stage.ana, stage.general, "it stays")
            await stage.start()
            await stage.agrees()
            with full(disk, megabytes_left=60):
                assert "Free some space" in (await stage.discord.command(stage.olga, "operator backup"))["content"]
                assert [path.name for path in backups.iterdir()] == ["ledger"]
                stage.guild.post(stage.ana, stage.general, "so does this")
                await stage.agrees()
            await stage.until(lambda: list(backups.glob("*.backup")), 150)
            await check_a_restore(stage, ["it stays", "so does this"])


async def full_under_the_ledger(folder):
    """BACKUP_DIR is on a disk of its own. Deletions go on, and reach the ledger later."""
    with small_disk(folder / "disk", 20) as disk:
        async with staged(folder) as stage:
            stage.settings["BACKUP_DIR"] = disk / "backups"
            doomed, _ = (stage.guild.post(stage.ana, stage.general, text) for text in ("a walrus", "it stays"))
            await stage.start()
            await stage.agrees()
            await stage.discord.command(stage.olga, "operator backup")
            await stage.until(lambda: not stage.database.column("SELECT 1 FROM ledger"))
            with full(disk):
                stage.guild.delete(doomed)
                await stage.agrees()
                await stage.until(lambda: "Deletions wait in the database" in stage.log)
                assert "No space left" in (await stage.discord.command(stage.olga, "operator backup"))["content"]
                assert len(list(disk.glob("backups/*"))) == 2, "the first backup and the ledger"
            await stage.until(lambda: not stage.database.column("SELECT 1 FROM ledger"))
            await check_a_restore(stage, ["it stays"])
