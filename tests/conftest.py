"""Real Postgres, the real models, and the real bot on a loopback Discord."""

import asyncio
import itertools
import logging
import os
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from hypothesis import HealthCheck, settings
from psycopg.conninfo import make_conninfo

from bot.app import open_app
from bot.files import ROOT
from bot.models import Models
from bot.settings import Settings, read
from bot.storage.embedded import EmbeddedPostgres
from tests import openapi
from tests.archived import Archived
from tests.loopback.discord import Discord, until
from tests.loopback.guild import user
from tests.loopback.llm import Llm
from tests.running import running_on

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_OURS = (
    "DISCORD_",
    "INDEXED_",
    "DATA_DIR",
    "DATABASE_URL",
    "CHAT_",
    "EXTRACTION_",
    "SECRET_KEY",
    "EMBEDDING_",
    "LLM_",
    "ANSWER_",
    "OPENAI_",
    "ALLOWED_",
    "BACKUP_",
    "OPERATOR_",
    "LANGFUSE_",
    "INFURA_",
    "CHAINLINK_",
    "SHARD_",
    "PUBLIC_URL",
)
_COGS = tuple(f"{folder.name.upper()}_" for folder in (ROOT / "cogs").iterdir())
_numbers = itertools.count()


def pytest_addoption(parser):
    parser.addoption("--update-docs", action="store_true", help="rewrite docs/reference.md")
    parser.addoption("--openapi", type=Path, help="check every call to Discord against this OpenAPI file")


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    server = EmbeddedPostgres(tmp_path_factory.mktemp("postgres"))
    yield server.join().replace("/proc/self/", f"/proc/{os.getpid()}/")  # so that child processes can use it
    server.leave()


@pytest.fixture(scope="session")
def models_fetched():
    asyncio.run(Models.on_this_machine().warm_up())


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """A developer's own settings stay out of the tests. Returns a function that sets others."""
    for name in list(os.environ):
        if name.startswith((*_OURS, *_COGS)) or name.endswith(("_ENABLED", "_RPC_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ENV_FILE", os.devnull)
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("HEALTH_PORT", "0")
    monkeypatch.setenv("WEB_PORT", "0")
    monkeypatch.setenv("REQUESTS_PER_MINUTE", "100000")

    def configure(**values):
        for name, value in values.items():
            monkeypatch.setenv(name, str(value))

    return configure


@pytest.fixture(autouse=True)
def nothing_failed_quietly(caplog):
    yield
    assert not [
        record.exc_text or record.msg for record in caplog.get_records("call") if record.levelno >= logging.ERROR
    ]


@pytest.fixture
def database(postgres, environment, models_fetched, tmp_path):
    """An empty database, named by DATABASE_URL."""
    name = f"test_{next(_numbers)}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        conninfo = make_conninfo(postgres, dbname=name)
        environment(DATABASE_URL=conninfo, DATA_DIR=tmp_path / "state")
        with psycopg.connect(conninfo, autocommit=True, prepare_threshold=None) as kept:
            yield Archived(conninfo, kept)
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
async def app(database):
    async with open_app(read(Settings)) as app:
        yield app


@pytest.fixture
async def discord(request):
    async with Discord().open() as discord:
        yield discord
    for call in discord.rest.calls:
        body = call.body.get("message", call.body) if isinstance(call.body, dict) else {}
        if body.get("content"):  # so every test also checks that nothing pings or unfurls
            assert body["allowed_mentions"] == {"parse": [], "replied_user": False}
            assert body["flags"] & 4
        if spec := request.config.getoption("--openapi"):
            openapi.check(spec, call)


@pytest.fixture
async def llm():
    async with Llm().open() as llm:
        yield llm


@pytest.fixture
def team(discord):
    """Olga owns the server. Ana is on the staff, who have a private channel, and Bob is not."""
    guild = discord.guild(olga := user("Olga"))
    staff = guild.role("staff")
    ana, bob = guild.join(user("Ana"), staff), guild.join(user("Bob"))
    general, private = guild.channel("general"), guild.channel("staff-room", only=[staff])
    return SimpleNamespace(guild=guild, olga=olga, ana=ana, bob=bob, staff=staff, general=general, private=private)


@pytest.fixture
def setting(team, discord):
    """Has the owner change one, and returns the reply."""

    async def change(name, value, **channel):
        return await discord.command(team.olga, "admin set", team.general, setting=name, value=value, **channel)

    return change


@pytest.fixture
def read_by_the_model(team, discord, database):
    """Waits until everything said so far has been through the extraction model."""

    async def wait():
        await discord.command(team.olga, "help")  # is answered after the events before it
        await until(database.has_read)

    return wait


@pytest.fixture
def running(discord, database, environment):
    """Runs the bot with these channels indexed and these settings, and by default waits for its backfill."""

    @asynccontextmanager
    async def run(*channels, backfilled=True, **values):
        indexed = ",".join(channel["id"] for channel in channels)
        environment(**{**discord.settings, "INDEXED_CHANNEL_IDS": indexed, **values})
        async with running_on(discord, lambda: not backfilled or database.has_backfilled(channels)) as app:
            yield app

    return run
