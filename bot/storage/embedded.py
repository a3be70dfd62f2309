"""Earshot's own Postgres: shared by every Earshot process on one DATA_DIR, and stopped by the last to leave.

It listens only on a socket in a folder that other accounts cannot enter. Locks on files say who is alive,
because the kernel releases them after `kill -9`, whereas a process id may since have gone to someone else.
"""

import fcntl
import os
import pwd
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psycopg
from psycopg.conninfo import make_conninfo

from bot.errors import Problem, first_line
from bot.files import locked
from bot.storage.binaries import postgres_programs

ACCOUNT = "earshot-db"  # Postgres refuses to run as root
_NOT_YET = "the database system is"  # starting up, in recovery mode, and so on
_LEAST_SPACE = 64 << 20
_LONGEST_LOG = 5 << 20
_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20  # megabytes
_INITDB = "-U earshot -E UTF8 --no-locale --auth-local=trust --auth-host=reject"
_OPTIONS = {
    "listen_addresses": "",
    "fsync": "on",
    "jit": "off",
    "shared_buffers": f"{min(_MEMORY // 8, 4096)}MB",
    # A restore is slow once the vectors' graph outgrows this. It must fit in compose.yaml's shm_size.
    "maintenance_work_mem": f"{min(max(_MEMORY // 8, 512), 896)}MB",
    "work_mem": "32MB",
    "max_wal_size": "4GB",
    "random_page_cost": "1.1",
    # A failed statement or row would put people's words in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class EmbeddedPostgres:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir, self._folder = data_dir, data_dir / "postgres"
        self._log = data_dir / "postgres.log"
        self._child: subprocess.Popen[Any] | None = None

    def join(self) -> str:
        """Starts it if need be, and returns its connection string."""
        try:
            self._data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._folder.chmod(0o700)
            self._users = (self._data_dir / "postgres.users").open("a")
        except OSError as error:
            raise Problem(
                f"Cannot use {self._data_dir}: {error.strerror}. Set DATA_DIR to a folder of yours."
            ) from None
        self._descriptor = os.open(self._folder, os.O_RDONLY)
        # Going through a descriptor keeps the socket's path short, and gets Postgres's account past closed parents.
        alias = Path(f"/proc/self/fd/{self._descriptor}")
        self._path = alias if alias.exists() else self._folder
        self._conninfo = make_conninfo(host=str(self._path), port=5432, user="earshot", dbname="postgres")
        with locked(self._data_dir / "postgres.lock"):
            fcntl.flock(self._users, fcntl.LOCK_SH)
        self.keep_running()
        return self._conninfo

    def keep_running(self) -> None:
        """Starts it again if it has died. Raises Problem."""
        try:
            with locked(self._data_dir / "postgres.lock"):
                while not (self._users.closed or self._answers()):
                    with (self._data_dir / "postgres.alive").open("a") as alive:
                        if _try_lock(alive):
                            self._start(alive)
                            return
                    time.sleep(0.05)  # it is recovering, or its last processes are ending
        except OSError as error:
            raise self._failure(error.strerror) from None

    def leave(self) -> None:
        with locked(self._data_dir / "postgres.lock"), self._users:
            if _try_lock(self._users):
                self._stop()
        os.close(self._descriptor)

    def _answers(self) -> bool:
        try:
            psycopg.connect(self._conninfo, connect_timeout=10).close()
        except psycopg.OperationalError as error:
            return "FATAL" in str(error) and _NOT_YET not in str(error)  # it is up, and waiting would mend nothing
        return True

    def _start(self, alive: IO[str]) -> None:
        programs, cluster = postgres_programs(), self._folder / "data"
        if self._log.exists() and self._log.stat().st_size > _LONGEST_LOG:
            self._log.replace(self._log.with_suffix(".log.1"))
        with self._log.open("a") as log:
            earlier = log.tell()
            how: dict[str, Any] = {
                "stdin": subprocess.DEVNULL,
                "stdout": log,
                "stderr": log,
                "env": {"PATH": os.defpath, "LC_ALL": "C"},
                "cwd": "/",
                "pass_fds": (self._descriptor, alive.fileno()),
                "start_new_session": True,  # Ctrl-C is for Earshot, which then stops it in good order
                **self._account(),
            }
            if not cluster.is_dir():
                shutil.rmtree(self._folder / "new", ignore_errors=True)
                if subprocess.run([programs / "initdb", "-D", self._path / "new", *_INITDB.split()], **how).returncode:
                    raise self._failure(self._cause(earlier))
                (self._folder / "new").rename(cluster)
            for stale in (cluster / "postmaster.pid", self._folder / ".s.PGSQL.5432.lock"):
                stale.unlink(missing_ok=True)
            options = [f"--{name}={value}" for name, value in _OPTIONS.items()]
            where = ["-D", str(self._path / "data"), "-k", f'"{self._path}"']
            child = self._child = subprocess.Popen([programs / "postgres", *where, *options], **how)
        while not self._answers():
            if child.poll() is not None:
                raise self._failure(self._cause(earlier))
            time.sleep(0.02)

    def _cause(self, since: int) -> str:
        lines = self._log.read_bytes()[since:].decode(errors="replace").splitlines()
        faults = (line for line in lines if re.search("FATAL|PANIC|error", line) and _NOT_YET not in line)
        return next(faults, "no cause given").strip()

    def _failure(self, cause: str | None) -> Problem:
        if shutil.disk_usage(self._data_dir).free < _LEAST_SPACE:  # and so its log may say nothing
            return Problem(f"Postgres cannot start, as the disk that holds {self._data_dir} is full. Free some space.")
        return Problem(f"Postgres did not start ({cause}). See {self._log}, or set DATABASE_URL.")

    def _stop(self) -> None:
        with (self._data_dir / "postgres.alive").open("a") as alive:
            if not _try_lock(alive):
                with suppress(ProcessLookupError, FileNotFoundError):
                    os.kill(int((self._folder / "data" / "postmaster.pid").read_text().split()[0]), signal.SIGINT)
                fcntl.flock(alive, fcntl.LOCK_EX)
        if self._child:
            self._child.wait()

    def _account(self) -> dict[str, Any]:
        if os.geteuid() != 0:
            return {}
        try:
            with locked(postgres_programs().parent / "account.lock"):
                if ACCOUNT not in {account.pw_name for account in pwd.getpwall()}:
                    useradd = shutil.which("useradd") or "/usr/sbin/useradd"
                    subprocess.run([useradd, "--system", "--no-create-home", "-s", "/bin/false", ACCOUNT], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise Problem(
                f"Could not create the account {ACCOUNT} for Postgres: {first_line(error)}. "
                "Run Earshot as an ordinary user, or set DATABASE_URL."
            ) from None
        account = pwd.getpwnam(ACCOUNT)
        if self._folder.stat().st_uid != account.pw_uid:
            for path in (*self._folder.rglob("*"), self._folder):
                os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
        return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
