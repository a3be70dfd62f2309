"""Discord drops the gateway, limits the bot, or fails, before or after it has done what was asked."""

import asyncio

from tests.faults.models import QUESTION, with_a_model
from tests.faults.stage import staged
from tests.loopback.guild import link
from tests.loopback.rest import Refusal


def failing(is_meant, *failures):
    """For `Rest.interfere` or `Rest.afterwards`. Its `left` are the failures that are still to come."""

    async def fail(call):
        if fail.left and is_meant(call):
            raise fail.left.pop(0)

    fail.left = list(failures)
    return fail


def is_a_send(call):
    return call.method == "POST" and call.path.endswith("/messages")


def is_a_follow_up(call):
    return call.method == "POST" and call.path.startswith("/webhooks/")


async def gateway_drops(folder):
    """Before its first greeting; in mid-session, which resumes; and for good, with changes that are never sent."""
    async with staged(folder) as stage:
        guild, discord, gateway = stage.guild, stage.discord, stage.discord.gateway
        doomed, mistaken = (guild.post(stage.ana, stage.general, text) for text in ("a walrus", "a narwhal"))
        gateway.hang_ups = 1
        await stage.start()
        await stage.agrees()

        gateway.deaf = True
        launch = guild.post(stage.ana, stage.general, "The launch is on 14 March")
        question = discord.say_to_bot(stage.bob, QUESTION, stage.general)
        await gateway.drop()
        assert link(launch) in (await discord.reply_to(question))["content"]
        assert (gateway.identifies, gateway.resumes) == (1, 1)

        await gateway.end_session()
        guild.delete(doomed)
        guild.edit(mistaken, "something else")
        guild.post(stage.ana, stage.general, "said in the gap")
        guild.leave(stage.bob)
        await stage.agrees()
        assert gateway.identifies == 2 and not stage.database.holds("walrus") and not stage.database.holds("narwhal")
        assert link(launch) not in await discord.ask(stage.bob, QUESTION)
        assert len(discord.replies_to(question)) == 1


async def refusals_and_lost_responses(folder):
    """429s, 5xx replies and reset connections, to reads and to each way of sending."""
    async with staged(folder) as stage:
        discord, rest = stage.discord, stage.discord.rest
        stage.chatter(stage.bob, 120)
        launch = stage.guild.post(stage.ana, stage.general, "The launch is on 14 March")
        limits = Refusal(429, Via="1.1 google"), Refusal(429, **{"Retry-After": "0.1"})
        rest.interfere = failing(lambda call: "before" in call.query, *limits, Refusal(500), ConnectionResetError())
        await stage.start()
        await stage.agrees()

        rest.interfere = failing(is_a_send, *limits, ConnectionResetError())
        rest.afterwards = failing(is_a_send, Refusal(502))
        question = discord.say_to_bot(stage.bob, QUESTION, stage.general)
        await stage.until(lambda: sum(map(is_a_send, rest.calls)) == 5)
        assert [link(launch) in post["content"] for post in discord.replies_to(question)] == [True]

        rest.afterwards = failing(lambda call: call.path.endswith("/callback"), Refusal(502))
        assert link(launch) in (await discord.command(stage.bob, "search", stage.general, words="launch"))["content"]

        # A global limit, which a reload interrupts as a job waits it out.
        rest.interfere = failing(is_a_send, Refusal(429, Via="1.1 google", **{"X-RateLimit-Global": "true"}))
        await discord.command(stage.ana, "remind", when="in 3 hours", what="water the ficus")
        stage.database.run("UPDATE schedules SET due_at = now()")
        await stage.until(lambda: not rest.interfere.left)
        stage.database.run("""SELECT pg_notify('scopes', '{"from": -1, "order": "reload"}')""")
        assert link(launch) in await discord.ask(stage.bob, QUESTION)


async def lost_follow_ups(folder):
    """The second part of a command's reply takes no key, so Discord would post it again."""
    async with with_a_model(folder) as (stage, llm, launch):
        discord = stage.discord
        llm.script = lambda request: "It is in March, as they all agreed [1]. " * 22 + "The end [1]."

        async def parts(*, private, ending):
            discord.rest.afterwards = failing(is_a_follow_up, Refusal(502))
            first = await discord.command(stage.bob, "ask", stage.general, question=QUESTION, private=private)

            def posted():
                return [post for post in discord.posts if post.get("token") == first["token"]]

            await stage.until(lambda: ending in repr(posted()))
            await discord.ask(stage.bob, "help")
            assert repr(posted()).count("they all agreed") == 22
            return posted()

        await parts(private=True, ending="a part may be missing")
        first, second = await parts(private=False, ending="The end")
        stage.guild.delete(launch)
        await stage.until(lambda: "I withdrew" in first["content"] and second not in discord.posts)


async def reminder_in_an_outage(folder):
    """Discord is down for three tries. Then it takes the reminder, and the database fails before that is recorded."""
    async with staged(folder) as stage:
        database, rest = stage.database, stage.discord.rest
        await stage.start()
        await stage.make_promises()
        rest.interfere = failing(is_a_send, *[Refusal(503)] * 18)
        for left in (12, 6, 0):
            database.run("UPDATE schedules SET due_at = '2026-01-01', not_before = now()")
            await stage.until(lambda: len(rest.interfere.left) == left)  # noqa: B023
            await asyncio.sleep(1)

        go_on = asyncio.Event()
        rest.afterwards = lambda call: go_on.wait() if is_a_send(call) else asyncio.sleep(0)
        database.run("UPDATE schedules SET not_before = now()")
        await stage.until(lambda: stage.discord.sent_to(stage.ana))
        with stage.holding("SELECT FROM schedules FOR KEY SHARE") as is_stopped:
            go_on.set()
            await is_stopped()
            await stage.kill("postgres")
        rest.forget_nonces()
        await stage.until(lambda: not database.column("SELECT 1 FROM schedules"))
        assert len(stage.discord.sent_to(stage.ana)) == 1
