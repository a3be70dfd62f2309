"""Puts a backup in place of the database, then deletes again whatever has been deleted since it was made."""

import asyncio
import subprocess
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.app import App
from bot.errors import Problem
from bot.settings import Settings
from bot.storage.backups import Backup, Backups, finish, start
from bot.storage.database import RESTORING, Database, open_database
from bot.storage.ledger import Ledger
from bot.storage.peers import running_shards
from bot.storage.sealing import Seal

_EMPTY_IT = b"""
    DO $$ DECLARE doomed text; BEGIN
        FOR doomed IN
            SELECT 'TABLE ' || oid::regclass FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
            UNION ALL SELECT 'ROUTINE ' || oid::regprocedure FROM pg_proc WHERE pronamespace = 'public'::regnamespace
            AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e')
        LOOP EXECUTE 'DROP ' || doomed || ' CASCADE'; END LOOP;
    END $$;
"""


@dataclass(frozen=True)
class Restored:
    backup: Backup
    repeated: int  # later changes that were made again
    reverted: list[tuple[int, int, str]]  # the server, channel and name of each setting whose change could not be


async def restore(settings: Settings, path: Path, *, replace: bool, without_ledger: bool) -> Restored:
    """Raises Problem."""
    seal, beside = Seal(settings), path.parent / "ledger"
    backup = Backup(path, seal)
    if seal.key_file and not seal.key_file.exists():
        raise Problem(f"There is no key to open it with. Set SECRET_KEY, or put your copy at {seal.key_file}.")
    if not (without_ledger or beside.is_dir()):
        raise Problem(
            f"There is no ledger folder beside {path}, so what people have deleted since would come back. "
            "Copy it there or, if it is lost, add --without-ledger."
        )
    await asyncio.to_thread(deque, backup.pieces(), 0)  # all of it is checked before anything is touched
    async with open_database(settings, restoring=True) as db:
        await _make_way(db, replace=replace)
        own = Backups(db, settings, seal).ledger
        own.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        await own.ship()
        await asyncio.to_thread(_load, backup, db.conninfo)
    async with open_database(settings, restoring=True) as db:  # which migrates it
        ledgers = [Ledger(db, folder) for folder in dict.fromkeys((beside.resolve(), own.folder))]
        repeated = sum([await ledger.replay(backup.at) for ledger in ledgers])
        await _delete_again(App(settings, db))
        await db.run(f"DROP TABLE {RESTORING}")
        await db.run("VACUUM (ANALYZE)")
    return Restored(backup, repeated, sorted({key for ledger in ledgers for key in ledger.noted(backup.at)}))


async def _make_way(db: Database, *, replace: bool) -> None:
    if await running_shards(db):
        raise Problem("Earshot is running on this database. Stop it, then restore.")
    in_use = (
        f"SELECT to_regclass('{RESTORING}') IS NULL AND (EXISTS (SELECT FROM messages) OR EXISTS (SELECT FROM people))"
    )
    if not replace and await db.value(in_use):
        raise Problem("The database is not empty. Add --replace to put the backup in place of all that it holds.")


def _load(backup: Backup, conninfo: str) -> None:
    """In one transaction, which commits only if all of it arrives."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    quietly = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with (
        start("pg_restore", None, "--no-owner", "--no-privileges", "--file=-", **pipes) as script,
        start("psql", conninfo, *quietly, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as psql,
    ):
        assert script.stdout and psql.stdin

        def feed() -> None:
            assert script.stdin
            with suppress(BrokenPipeError), script.stdin:
                script.stdin.writelines(backup.pieces())

        threading.Thread(target=feed, daemon=True).start()
        with suppress(BrokenPipeError), psql.stdin:
            psql.stdin.write(b"SET client_min_messages = error; BEGIN;" + _EMPTY_IT)
            # Postgres before 17 lacks this setting.
            psql.stdin.writelines(line for line in script.stdout if line != b"SET transaction_timeout = 0;\n")
            finish(script, "The backup could not be read, and nothing was changed")
            psql.stdin.write(f"\nCREATE TABLE public.{RESTORING} (); COMMIT;\n".encode())
        script.kill()
        finish(psql, "The restore failed, and nothing was changed")


async def _delete_again(app: App) -> None:
    db = app.db
    await app.load(app.settings)
    await db.run("DELETE FROM messages WHERE id IN (SELECT id FROM deleted_messages)")
    await db.run("DELETE FROM messages USING floors WHERE floors.channel_id = messages.channel_id AND id < first_id")
    await app.archive.finish_deleting()
    await app.memory.finish_clearing()
