"""The cheapest of the stories in which something breaks. `bench faults` tells them all."""

import sys

import pytest

from bot.access.shards import Shards
from bot.files import ROOT
from bot.storage.peers import Peers, running_shards
from tests.faults import crashes, downloads, outages
from tests.process import earshot

pytestmark = pytest.mark.usefixtures("models_fetched")


async def test_a_backfill_survives_the_death_of_postgres(tmp_path):
    await crashes.killed_during_backfill(tmp_path, "postgres")


async def test_a_migration_survives_the_death_of_postgres(tmp_path):
    await crashes.killed_during_migration(tmp_path, "postgres")


async def test_an_erasure_survives_the_death_of_the_bot(tmp_path):
    await crashes.killed_during_erasure(tmp_path, "bot")


async def test_no_reply_is_lost_or_doubled_when_discord_fails(tmp_path):
    await outages.refusals_and_lost_responses(tmp_path)


async def test_an_interrupted_download_spoils_nothing(tmp_path):
    await downloads.interrupted_model(tmp_path)
    await downloads.interrupted_postgres(tmp_path)


async def test_the_log_stays_discreet_on_a_full_disk():
    script = (
        "import logging, pathlib; from bot import logs; logs.to_standard_error(); "
        "logs.to_file(pathlib.Path('/dev/full')); "
        "logging.getLogger('bot.x').warning('Failed: %s', ValueError('walrus'))"
    )
    _, _, errors = await earshot(program=(sys.executable, "-c", script), PYTHONPATH=ROOT)
    assert errors.endswith("Failed: ValueError\n") and "walrus" not in errors


async def test_a_killed_backup_leaves_no_draft(app):
    file = await app.backups.make()
    (draft := file.with_name("unfinished")).write_bytes(b"half")
    await app.backups.when_due()
    assert not draft.exists() and file.exists()


async def test_a_process_is_not_shut_out_by_its_own_dead_connection(app):
    """As after a break in the network, of which Postgres has yet to learn."""
    async with Peers(app.db, Shards(), None, None, app.seal) as peers:
        dead = peers._connection
        async with peers:
            assert await running_shards(app.db) == {0}
        await dead.close()
