"""What a model call cost is booked, whatever becomes of the call."""

import asyncio

import psycopg

from bot.app import open_app
from bot.models.meter import charging
from bot.settings import Settings, read
from tests.loopback.discord import until


async def test_a_call_that_a_shutdown_cuts_short_is_still_booked(database):
    async def call():
        with charging("corpus", server_id=1):
            async with app.meter.spending("openai/scripted", most_dollars=1) as bill:
                bill.tokens_in = 700
                other.execute("LOCK spending")

    with psycopg.connect(database.conninfo) as other:
        async with open_app(read(Settings)) as app:
            calling = asyncio.create_task(call())
            await until(lambda: database.column("SELECT 1 FROM pg_locks WHERE NOT granted"))
            calling.cancel()
            asyncio.get_running_loop().call_later(0.2, other.rollback)
    assert database.column("SELECT tokens_in FROM usage") == [700]


async def test_the_rehearsal_after_a_start_sends_nothing_and_costs_nothing(database, llm, monkeypatch):
    for name, value in llm.settings.items():
        monkeypatch.setenv(name, value)
    async with open_app(read(Settings)) as app:
        await asyncio.to_thread(app.models.providers.rehearse, app.models.chat.name)
        assert llm.requests == [] and database.column("SELECT 1 FROM usage") == []
        await app.models.chat.ask("Be brief.", "Hello")
    assert len(llm.requests) == 1 and database.column("SELECT 1 FROM usage") == [1]
