"""The real process, started as an operator would start it."""

import asyncio
import json
import os
import signal
import stat
import sys
import zipfile

import psycopg
import pytest
from dotenv import dotenv_values

from bot.files import ROOT
from bot.storage.embedded import EmbeddedPostgres
from tests.exports import export, exported
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.process import earshot, started

pytestmark = pytest.mark.usefixtures("models_fetched")


@pytest.fixture(autouse=True)
def data_dir(tmp_path, environment):
    environment(DATA_DIR=tmp_path / "a folder")
    return tmp_path / "a folder"


async def ask_until(discord, person, question, wanted):
    async def answered():
        return wanted in await discord.ask(person, question)

    await until(answered)


async def test_it_backfills_answers_withholds_forgets_and_survives_kill_9(team, discord, data_dir):
    launch = team.guild.post(team.ana, team.general, "The launch is on 14 March")
    secret = team.guild.post(team.olga, team.private, "The bonus is 900 euros")
    settings = {**discord.settings, "INDEXED_CHANNEL_IDS": f"{team.general['id']}, {team.private['id']}"}
    async with started(**settings) as process:
        assert f"oauth2/authorize?client_id={discord.bot['id']}" in (await process.stderr.readline()).decode()
        await ask_until(discord, team.bob, "when is the launch?", link(launch))
        await ask_until(discord, team.ana, "how much is the bonus?", link(secret))
        assert "900 euros" not in await discord.ask(team.ana, "how much is the bonus?", team.general)
        assert "900 euros" not in await discord.ask(team.bob, "how much is the bonus?")

        status, _, errors = await earshot("run", **settings)
        assert (status, errors) == (
            1,
            "earshot: Another Earshot is already running shard 0 on this database. Stop it first.\n",
        )
        team.guild.delete(launch)
        assert "found nothing" in await discord.ask(team.bob, "when is the launch?")

        os.kill(int((data_dir / "postgres/data/postmaster.pid").read_text().split()[0]), signal.SIGKILL)
        await ask_until(discord, team.ana, "how much is the bonus?", link(secret))
        process.kill()
    status, output, _ = await earshot("search", "--json", "launch bonus")
    assert [message["id"] for message in json.loads(output)["messages"]] == [secret["id"]]
    assert not (data_dir / "postgres/data/postmaster.pid").exists(), "the last to leave stops Postgres"


def test_the_embedded_database_is_durable_and_closed_to_other_accounts(data_dir):
    server = EmbeddedPostgres(data_dir)
    try:
        with psycopg.connect(server.join()) as connection:
            shown = [connection.execute(f"SHOW {name}").fetchone()[0] for name in ("fsync", "listen_addresses")]
        assert shown == ["on", ""]
        [socket] = data_dir.rglob(".s.PGSQL.5432")
        assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700
    finally:
        server.leave()


def test_a_long_database_log_is_set_aside_at_the_next_start(tmp_path):
    (tmp_path / "postgres.log").write_text("old\n" * 2_000_000)
    server = EmbeddedPostgres(tmp_path)
    server.join()
    server.leave()
    assert "old\n" not in (tmp_path / "postgres.log").read_text()
    assert (tmp_path / "postgres.log.1").stat().st_size == 8_000_000


async def test_with_no_token_a_newcomer_gets_scoped_cited_answers_from_the_sample():
    question = "how much did the publisher offer?"
    status, output, errors = await earshot(
        typed=f"when is the launch?\n{question}\n/as Ana\n{question}\n/in general\n{question}\n"
    )
    assert status == 0
    assert "DISCORD_TOKEN is not set. To get one" in errors
    _, launch, as_bob, _, as_ana, _, in_public, _ = output.split(")> ")
    assert launch.index("28 March") < launch.index("14 March") < launch.index("[1] https://discord.com/channels/")
    assert ["$400,000" in answer for answer in (as_bob, as_ana, in_public)] == [False, True, False]
    assert "the archive is empty" in (await earshot("ask", question))[1], "the sample stays apart from the archive"


async def test_import_search_ask_and_chat(tmp_path, database):
    (tmp_path / "a.json").write_text(export(exported(100, "The launch is on 14 March \x1b[2J")))
    (tmp_path / "b.json").write_text(export(exported(200, "The launch party is at Ana's"), channel_id=11))
    assert (await earshot("import", "--no-embed", tmp_path))[0] == 0
    assert not database.has_embedded()
    assert (await earshot("import", tmp_path))[0] == 0
    assert database.has_embedded()

    _, output, _ = await earshot("search", "--json", "--fast", "--channel", "10", "-", typed="launch\nmarch\n")
    first, second = map(json.loads, output.splitlines())
    url = "https://discord.com/channels/1/10/100"
    assert (first["question"], second["question"]) == ("launch", "march")
    assert first["elapsed_ms"] > 0
    assert [(m["id"], m["channel_id"], m["author"], m["url"]) for m in first["messages"]] == [("100", "10", "Ana", url)]

    _, output, _ = await earshot("ask", "--json", "what happens on 14 March?")
    assert (json.loads(output)["cog"], json.loads(output)["citations"][0]) == ("corpus", url)
    _, output, _ = await earshot("ask", "--dry-run", "-", typed="what can you do?\nwhat can I do about lag?\n")
    assert output == "help\ncorpus\n"
    _, output, _ = await earshot("chat", typed="/channels\n/search march\n")
    assert "#general: 1 message" in output
    assert url in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["run"], {}, "DISCORD_TOKEN is not set"),
        (["ask", "x"], {"ANSWER_TIMEZONE": "Mars/Base"}, "ANSWER_TIMEZONE is not valid"),
        (["ask", "x"], {"INDEXED_CHANNEL_IDS": "#general"}, "INDEXED_CHANNEL_IDS is not valid"),
        (["ask", "x"], {"DATABASE_URL": "postgresql://me:hunter2@/db?host=/nowhere"}, "Cannot reach the database"),
        (["ask", "x"], {"CHAT_MODEL": "nonsense"}, "names no provider"),
        (["import", "/nowhere.json"], {}, "/nowhere.json: No such file"),
        (["search", "--channel", "5", "x"], {}, "The archive has no channel 5"),
    ],
)
async def test_a_mistake_gives_one_line_with_its_cause(database, arguments, settings, cause):
    status, output, errors = await earshot(*arguments, **settings)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors
    assert "hunter2" not in errors


async def test_a_bad_token_or_a_missing_intent_gives_one_line_with_the_fix(database, discord):
    _, _, errors = await earshot(**{**discord.settings, "DISCORD_TOKEN": "wrong"})
    assert errors.startswith("earshot: Discord rejected DISCORD_TOKEN. Reset")
    discord.gateway.refuse_with = 4014
    _, _, more = await earshot(**discord.settings)
    assert more.startswith("earshot: Discord refused the bot's intents. Turn on")
    assert (errors + more).count("\n") == 2


async def test_a_database_from_a_newer_release_is_left_alone(app, database):
    await app.db.run("INSERT INTO migrations VALUES ('core', 999)")
    assert "written by a newer Earshot" in (await earshot("ask", "x"))[2]


async def test_the_wheel_runs_the_sample_by_itself(tmp_path, database):
    build = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT
    )
    assert await build.wait() == 0
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(installed := tmp_path / "installed")
    assert "earshot = bot.cli:main" in next(installed.glob("*.dist-info/entry_points.txt")).read_text()
    program = (sys.executable, "-c", "from bot.cli import main; main()")
    _, output, _ = await earshot(program=program, typed="quando é o lançamento?\n", PYTHONPATH=installed)
    assert "28 March" in output
    _, output, _ = await earshot("--version", program=program, PYTHONPATH=installed)
    assert output == f"earshot {wheel.name.split('-')[1]}\n"


async def test_an_import_beside_the_bot_is_checked_against_discord(team, discord, running, database, tmp_path):
    post = team.guild.post(team.ana, team.general, f"The plan is in <#{team.private['id']}>")
    messages = exported(post["id"], "The plan is in #staff-room"), exported(100, "deleted long ago")
    (tmp_path / "a.json").write_text(export(*messages, channel_id=team.general["id"], guild_id=team.guild.id))
    async with running():
        assert (await earshot("import", "--no-embed", tmp_path / "a.json"))[0] == 0
        await until(lambda: database.texts() == [post["content"]])
        assert "The plan is in #unknown" in await discord.ask(team.bob, "where is the plan?")


async def test_setup_checks_what_it_is_given_and_writes_a_private_file(discord, llm, database, tmp_path):
    env = tmp_path / "env"
    env.write_text("# Mine\r\nANSWER_TIMEZONE=America/Sao_Paulo\r\n", "utf-16")
    settings = {"ENV_FILE": env, "DISCORD_API_URL": discord.settings["DISCORD_API_URL"]}
    status, _, errors = await earshot("setup", typed="stale\n\n", **settings)
    assert status == 1 and "rejected DISCORD_TOKEN" in errors and "stale" not in env.read_text("utf-16")

    status, output, _ = await earshot(
        "setup", typed=f"{discord.token}\nopenai/scripted\n{llm.url}\nk#1 x\n", **settings
    )
    assert status == 0 and "is in no server. Add it at https://" in output and len(llm.requests) == 1
    written = {"DISCORD_TOKEN": discord.token, **llm.settings, "LLM_API_KEY": "k#1 x"}
    assert dotenv_values(env) == {"ANSWER_TIMEZONE": "America/Sao_Paulo", **written}
    assert env.stat().st_mode & 0o777 == 0o600
