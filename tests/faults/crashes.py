"""`kill -9` of the bot or of Postgres, at a moment that a held lock fixes."""

import asyncio

from bot.storage.migrations import steps
from tests.faults.stage import staged
from tests.loopback.guild import link
from tests.test_privacy import erase


async def killed_during_backfill(folder, victim, *, external=False):
    """A page has been written and not committed. People go on talking."""
    async with staged(folder, external=external) as stage:
        guild, database, held, go_on = stage.guild, stage.database, [], asyncio.Event()
        posts = stage.chatter(stage.bob, 450)
        doomed, mistaken = (guild.post(stage.ana, stage.general, text) for text in ("a walrus", "a narwhal"))

        async def hold_the_third_page(call):
            if call.query.get("before") == posts[-198]["id"]:
                held.append(call)
                await go_on.wait()

        stage.discord.rest.interfere = hold_the_third_page
        await stage.start()
        await stage.until(lambda: held)
        await stage.make_promises()
        with stage.holding("SELECT FROM corpus_progress FOR NO KEY UPDATE") as is_stopped:
            go_on.set()
            await is_stopped()
            assert len(database.texts()) == 200
            await stage.kill(victim)
        guild.delete(doomed, posts[0], posts[200])
        guild.edit(mistaken, "something else")
        launch = guild.post(stage.ana, stage.general, "The launch is on 14 March")
        await stage.go_on(victim)
        await stage.agrees()
        assert not database.holds("walrus") and not database.holds("narwhal")
        assert link(launch) in await stage.discord.ask(stage.bob, "when is the launch?")
        await stage.check_promises()


async def killed_during_erasure(folder, victim):
    """A batch of Bob's messages is being deleted. Discord still has them all, and is read again."""
    async with staged(folder) as stage:
        database, kept = stage.database, stage.guild.post(stage.ana, stage.general, "this stays")
        stage.chatter(stage.bob, 600)
        pelican = stage.guild.post(stage.bob, stage.general, "a pelican")
        await stage.start()
        await stage.agrees()
        await stage.make_promises()
        await stage.discord.ask(stage.bob, "call me Cormorant")
        with stage.holding(f"SELECT FROM messages WHERE id = {pelican['id']} FOR KEY SHARE") as is_stopped:
            erasing = asyncio.create_task(erase(stage.discord, stage.bob))
            await is_stopped()
            assert database.holds("pelican")
            await stage.kill(victim)
        erasing.cancel()
        await stage.go_on(victim)
        await stage.until(lambda: database.column("SELECT finished FROM erasures") == [True])
        stage.guild.emit("MESSAGE_CREATE", pelican)
        await stage.discord.gateway.end_session()
        stage.guild.edit(kept, "this was reread")
        await stage.agrees(without=stage.bob)
        assert not database.holds("pelican") and not database.holds("Cormorant")
        await stage.check_promises()


async def killed_during_migration(folder, victim, *, external=False):
    """An old database has had every step applied, and none committed."""
    async with staged(folder, external=external) as stage:
        database, every = stage.database, steps()
        database.run("CREATE EXTENSION vector; CREATE TABLE migrations (file text, step int, PRIMARY KEY (file, step))")
        for old in (("core", 1), ("corpus", 1), ("facts", 1)):
            database.run(every[old])
            database.run("INSERT INTO migrations VALUES (%s, %s)", *old)
        database.run(f"""
            INSERT INTO people DEFAULT VALUES; INSERT INTO accounts VALUES ('discord', {stage.ana["id"]}, 1);
            INSERT INTO facts (person_id, kind, value) VALUES (1, 'preferred_name', 'Nita')
        """)
        stage.chatter(stage.bob, 3)
        with stage.holding("INSERT INTO migrations VALUES ('{}', {})".format(*list(every)[-1])) as is_stopped:
            await stage.start(connected=False)
            await is_stopped()
            assert len(database.column("SELECT 1 FROM migrations")) == 3
            await stage.kill(victim)
        await stage.go_on(victim)
        await stage.until(lambda: stage.discord.gateway.identifies)
        await stage.agrees()
        assert len(database.column("SELECT 1 FROM migrations")) == len(every)
        assert "Nita" in await stage.discord.ask(stage.ana, "what do you know about me?")


async def killed_during_backup(folder, victim):
    """Its file has been begun. The next is made unasked, and restores less what was deleted after it."""
    async with staged(folder) as stage:
        database, backups = stage.database, stage.data_dir / "backups"
        before, after, _ = (
            stage.guild.post(stage.ana, stage.general, t) for t in ("a walrus", "a narwhal", "it stays")
        )
        database.run("CREATE SCHEMA stage; CREATE TABLE stage.obstacle ()")
        await stage.start()
        await stage.agrees()
        await stage.make_promises()
        with stage.holding("LOCK stage.obstacle") as is_stopped:
            asking = asyncio.create_task(stage.discord.command(stage.olga, "operator backup"))
            await is_stopped()
            await stage.until((backups / "unfinished").exists)
            await stage.kill(victim)
        asking.cancel()
        assert not list(backups.glob("*.backup"))
        stage.guild.delete(before)
        await stage.go_on(victim)
        await stage.agrees()
        database.run("DROP SCHEMA stage CASCADE")
        await stage.until(lambda: list(backups.glob("*.backup")), 150)
        assert sorted(path.suffix or path.name for path in backups.iterdir()) == [".backup", "ledger"]
        stage.guild.delete(after)
        await stage.agrees()
        await check_a_restore(stage, ["it stays"])
        await stage.start()
        await stage.check_promises()


async def check_a_restore(stage, texts):
    await stage.stop()
    assert await (await stage.earshot("restore", "--replace")).wait() == 0
    assert stage.database.texts() == texts
