"""Encrypted backups. A file is a line of JSON, then pg_dump's archive under Cobblestone-256, which covers that line."""

import asyncio
import errno
import json
import logging
import os
import shutil
import subprocess
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any

import psycopg
from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from bot.errors import Problem
from bot.settings import Settings
from bot.storage.binaries import postgres_programs
from bot.storage.database import Database
from bot.storage.ledger import Ledger
from bot.storage.sealing import Seal

log = logging.getLogger(__name__)

FORMAT = 1
PIECE = 1 << 20
_NAME = "earshot-%Y%m%d-%H%M%S.%f.backup"
_DRAFT = "unfinished"
_BACKING_UP = 5  # a class of advisory lock
_LEFT_FOR_POSTGRES = 128 << 20  # on a disk that they share, as it stops when it cannot write
_RESTS = 10  # after a backup fails, times as long as it took


def backups_in(folder: Path) -> dict[datetime, Path]:
    found = {}
    for path in sorted(folder.glob("earshot-*.backup")):
        with suppress(ValueError):
            found[datetime.strptime(path.name, _NAME).replace(tzinfo=UTC)] = path
    return found


class Backups:
    def __init__(self, db: Database, settings: Settings, seal: Seal) -> None:
        self._db, self._settings, self._seal, self.folder = db, settings, seal, settings.backups
        self.ledger = Ledger(db, self.folder / "ledger")
        self._rested_at = 0.0

    def made(self) -> dict[datetime, Path]:
        """Oldest first."""
        return backups_in(self.folder)

    @property
    def key_advice(self) -> str:
        key = self._seal.key_file or "SECRET_KEY"
        return f"Keep a copy of {key} on another machine: without it, no backup can be opened."

    async def when_due(self) -> None:
        """Makes one if the last is old enough, and prunes those past their age."""
        now, hours, made = datetime.now(UTC), self._settings.backup_every_hours, self.made()
        await self._drop_abandoned()  # first, as the disk may be full
        if hours:
            self._prune()
        is_due = hours and (not made or (now - max(made)).total_seconds() >= hours * 3600)
        if is_due and (began := time.monotonic()) >= self._rested_at:
            try:
                log.info("Backed up to %s. %s", await self.make(), self.key_advice)
            except Problem:
                self._rested_at = time.monotonic() + _RESTS * (time.monotonic() - began)
                raise

    async def make(self) -> Path:
        """Runs beside the bot. Raises Problem."""
        try:
            self.ledger.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            await self._db.run("INSERT INTO backed_up DEFAULT VALUES ON CONFLICT DO NOTHING")
            async with self._snapshot() as (snapshot, at):
                await self.ledger.note_sequences()
                draft, path = self.folder / _DRAFT, self.folder / at.strftime(_NAME)
                try:
                    await self._dump(snapshot, json.dumps({"format": FORMAT, "at": at.isoformat()}).encode(), draft)
                    draft.replace(path)
                finally:
                    draft.unlink(missing_ok=True)
            self._prune()
        except OSError as error:
            raise Problem(
                f"Cannot write to {self.folder}: {error.strerror}. Free some space, or set BACKUP_DIR."
            ) from None
        return path

    async def _drop_abandoned(self) -> None:
        """The draft of one that a crash cut short."""
        if (draft := self.folder / _DRAFT).exists():
            async with self._db.transaction():
                if await self._db.value("SELECT pg_try_advisory_xact_lock(%s, 0)", [_BACKING_UP]):
                    draft.unlink(missing_ok=True)

    def _leave_room(self) -> None:
        own = self._settings.data_dir
        is_shared = not self._settings.database_url and own.stat().st_dev == self.folder.stat().st_dev
        if is_shared and shutil.disk_usage(own).free < _LEFT_FOR_POSTGRES:
            raise OSError(errno.ENOSPC, "it would leave the database too little space")

    def _prune(self) -> None:
        """The newest stays, however old."""
        oldest_kept = datetime.now(UTC) - timedelta(days=self._settings.backup_keep_days)
        for at, path in list(self.made().items())[:-1]:
            if at < oldest_kept:
                path.unlink(missing_ok=True)

    @asynccontextmanager
    async def _snapshot(self) -> AsyncIterator[tuple[str, datetime]]:
        """Every ledger entry from before its time is in it, and none from after."""
        async with await psycopg.AsyncConnection.connect(self._db.conninfo, autocommit=True) as holder:
            await holder.execute("SELECT pg_advisory_lock(%s, 0)", [_BACKING_UP])
            async with self._db.transaction():
                await self._db.run("LOCK ledger IN SHARE MODE")
                await holder.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
                exported = await holder.execute("SELECT pg_export_snapshot(), clock_timestamp()")
                [(snapshot, at)] = await exported.fetchall()
            yield snapshot, at.astimezone(UTC)

    async def _dump(self, snapshot: str, heading: bytes, path: Path) -> None:
        what = ["--exclude-extension=vector", "--exclude-schema=sample", "--exclude-table-data=ledger"]
        how = ["--format=custom", "--compress=zstd:1", f"--snapshot={snapshot}"]
        encryptor = Cobblestone256Encryptor(self._seal.key_for("backup"), heading)
        dump = await asyncio.to_thread(start, "pg_dump", self._db.conninfo, *what, *how, stdout=subprocess.PIPE)

        def write() -> None:
            assert dump.stdout
            with dump, open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(heading + b"\n")
                while piece := dump.stdout.read(PIECE):
                    self._leave_room()
                    file.write(encryptor.update(piece))
                finish(dump, "The backup failed")
                file.write(encryptor.finalize())
                file.flush()
                os.fsync(file.fileno())

        try:
            await asyncio.to_thread(write)
        finally:
            dump.kill()


class Backup:
    """One that is being read."""

    def __init__(self, path: Path, seal: Seal) -> None:
        self.path, self._seal = path, seal
        try:
            with path.open("rb") as file:
                self._heading = file.readline(200)
            about = json.loads(self._heading)
            self.at, is_newer = datetime.fromisoformat(about["at"]), about["format"] > FORMAT
        except OSError as error:
            raise Problem(f"Cannot read {path}: {error.strerror}. Name one of the .backup files.") from None
        except (ValueError, KeyError, TypeError):
            raise Problem(f"{path} is not an Earshot backup. Name one of the .backup files.") from None
        if is_newer:
            raise Problem(f"{path} was written by a newer Earshot. Upgrade this one.")

    def pieces(self) -> Iterator[bytes]:
        decryptor = Cobblestone256Decryptor(self._seal.key_for("backup"), self._heading.rstrip(b"\n"))
        try:
            with self.path.open("rb") as file:
                file.seek(len(self._heading))
                while piece := file.read(PIECE):
                    yield decryptor.update(piece)
            yield decryptor.finalize()
        except (InvalidTag, ValueError):
            raise Problem(
                f"{self.path} is damaged, or was made with another key. Nothing was changed. "
                "Set SECRET_KEY to the key that it was made with, or try another backup."
            ) from None


def start(program: str, conninfo: str | None, *arguments: str, **pipes: Any) -> "subprocess.Popen[bytes]":
    """One of Postgres's programs. The password goes by its environment, which other accounts cannot read."""
    details: dict[str, Any] = conninfo_to_dict(conninfo or "")
    environment = {name: value for name, value in os.environ.items() if name.startswith("PG") or name == "HOME"}
    environment |= {"PGPASSWORD": details.pop("password")} if "password" in details else {}
    target = make_conninfo(**details).replace("/proc/self/", f"/proc/{os.getpid()}/")
    database = [f"--dbname={target}"] if conninfo else []
    command = [str(postgres_programs() / program), *database, *arguments]
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, **pipes)


def finish(process: "subprocess.Popen[bytes]", failure: str) -> None:
    errors: IO[bytes] | None = process.stderr
    cause = errors.read().decode(errors="replace").strip().partition("\n")[0] if errors else ""
    if process.wait():
        raise Problem(f"{failure} ({cause or 'it was stopped'}).")
