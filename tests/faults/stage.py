"""The real process with a Postgres of its own, a loopback Discord, and the means to break them."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psycopg

from bot.files import ROOT
from bot.storage.embedded import EmbeddedPostgres
from tests.archived import Archived
from tests.loopback.discord import Discord
from tests.loopback.guild import user

_INHERITED = ("PATH", "HOME", "XDG_", "HF_", "SSL_")  # and none of a developer's own settings


def bare_environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    return {**inherited, "LANG": "C.UTF-8", **{name: str(value) for name, value in settings.items()}}


class Stage:
    """Olga owns the server and runs the bot. Ana and Bob talk in #general, which is archived."""

    def __init__(self, folder, data_dir, discord, server, conninfo):
        self.data_dir, self.discord, self.database = data_dir, discord, Archived(conninfo)
        self.guild = discord.guild(olga := user("Olga"))
        self.olga, self.ana, self.bob = olga, self.guild.join(user("Ana")), self.guild.join(user("Bob"))
        self.general = self.guild.channel("general")
        self.bot, self._server, self._errors = None, server, folder / "stderr"
        self.settings = {
            **discord.settings,
            "DATA_DIR": data_dir,
            "ENV_FILE": os.devnull,
            "HEALTH_PORT": 0,
            "INDEXED_CHANNEL_IDS": self.general["id"],
            "OPERATOR_IDS": olga["id"],
            "REQUESTS_PER_MINUTE": 100_000,
        }

    @property
    def log(self):
        """What every process so far has written to standard error."""
        return self._errors.read_text()

    async def earshot(self, *arguments):
        with self._errors.open("a") as errors:
            command, environment = (sys.executable, ROOT / "main.py", *arguments), bare_environment(**self.settings)
            return await asyncio.create_subprocess_exec(*command, env=environment, stdout=errors, stderr=errors)

    async def start(self, *, connected=True):
        before = self.discord.gateway.identifies
        self.bot = await self.earshot("run")
        if connected:
            await self.until(lambda: self.discord.gateway.identifies > before)

    async def stop(self):
        self.bot.terminate()
        assert await asyncio.wait_for(self.bot.wait(), 45) == 0

    async def kill(self, victim):
        """`victim` is "bot" or "postgres", with every process of which it is made."""
        if victim == "bot":
            self.bot.kill()
            await self.bot.wait()
            return
        first = int((self.data_dir / "postgres/data/postmaster.pid").read_text().split()[0])
        os.kill(first, signal.SIGSTOP)  # so that it starts no more, and tidies nothing
        for process_id in (*_children(first), first):
            with suppress(ProcessLookupError):
                os.kill(process_id, signal.SIGKILL)

    async def go_on(self, victim):
        """All that a service manager would do."""
        if victim == "bot":
            await self.start()
        elif "DATABASE_URL" in self.settings:
            await asyncio.sleep(8)
            await asyncio.to_thread(self._server.keep_running)

    @contextmanager
    def holding(self, statement):
        """Keeps the locks that the statement takes. Gives a wait for someone to be stopped by them."""
        connection = psycopg.connect(self.database.conninfo)
        stopped = f"SELECT 1 FROM pg_stat_activity WHERE {connection.info.backend_pid} = ANY(pg_blocking_pids(pid))"
        try:
            connection.execute(statement)
            yield lambda: self.until(lambda: self.database.column(stopped))
        finally:
            connection.close()

    async def until(self, condition, seconds=90):
        """Fails if the bot exits. A database that is away counts as "not yet"."""
        async with asyncio.timeout(seconds):
            while True:
                assert self.bot.returncode is None, "the bot has exited"
                with suppress(psycopg.OperationalError):
                    if value := condition():
                        return value
                await asyncio.sleep(0.1)

    def chatter(self, person, count):
        """Each is one word, which is not worth embedding."""
        return [self.guild.post(person, self.general, f"{person['username']}{number}") for number in range(count)]

    async def agrees(self, without=None):
        """Waits until the archive holds what people have said in #general, each message once, and nothing else."""
        messages, left_out = self.guild.messages[self.general["id"]], (self.discord.bot, without)
        said = [messages[id_] for id_ in sorted(messages, key=int)]
        texts = [m["content"] for m in said if m["author"] not in left_out and not m["mentions"]]
        await self.until(lambda: self.database.texts() == texts and self.database.has_backfilled([self.general]))

    async def make_promises(self):
        await self.discord.ask(self.ana, "call me Nita")
        await self.discord.command(self.ana, "remind", when="in 3 hours", what="water the ficus")

    async def check_promises(self):
        """The fact is still known, and the reminder comes once."""
        assert "Nita" in await self.discord.ask(self.ana, "what do you know about me?")
        self.database.run("UPDATE schedules SET due_at = now(), not_before = now()")
        await self.until(lambda: not self.database.column("SELECT 1 FROM schedules"))
        assert ["ficus" in post["content"] for post in self.discord.sent_to(self.ana)] == [True]


def _children(process_id):
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == process_id:
                yield int(status.parent.name)


@asynccontextmanager
async def staged(folder, data_dir=None, *, external=False):
    """At the end, the bot must stop in good order, and no run of it may have met an error that it did not expect.

    An `external` Postgres is given by DATABASE_URL, so the bot cannot start it.
    """
    server = EmbeddedPostgres(data_dir := data_dir or folder / "state")
    conninfo = await asyncio.to_thread(server.join)
    try:
        async with Discord().open() as discord:
            stage = Stage(folder, data_dir, discord, server, conninfo)
            if external:
                stage.settings["DATABASE_URL"] = conninfo.replace("/proc/self/", f"/proc/{os.getpid()}/")
            try:
                yield stage
                if stage.bot.returncode is None:
                    await stage.stop()
                assert '  File "' not in stage.log, "the log has a traceback"
            except Exception as error:
                error.add_note(stage.log[-4000:] if stage.bot else "")
                raise
            finally:
                if stage.bot and stage.bot.returncode is None:
                    await stage.kill("bot")
    finally:
        await asyncio.to_thread(server.leave)
