"""The archive over MCP, through the official SDK's client."""

import re
import socket
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from bot.access.scope import OPERATOR
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.running import cog_of

ON = {"MCP_ENABLED": "true", "MCP_PORT": "0"}


@asynccontextmanager
async def client(url, token, mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as connected,
    ):
        yield connected


async def status_of(url, token, **headers):
    headers |= {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    async with httpx2.AsyncClient(trust_env=False) as http:
        return (await http.post(url, headers=headers, json={"jsonrpc": "2.0", "id": 1, "method": "ping"})).status_code


async def serving(app):
    cog = cog_of(app, "mcp")
    await until(lambda: cog.port)
    return cog


@pytest.fixture
def new_token(discord):
    async def make(person, where=None):
        shown = await discord.press(person, await discord.command(person, "token", where), "New token", where)
        assert discord.interactions[shown["token"]]["acknowledged"].body["data"]["flags"] & 64, "only they see it"
        found = re.search(r"<(\S+)>.*Bearer (\w+)", shown["content"], re.DOTALL)
        return found.groups() if found else shown["content"]

    return make


async def test_a_caller_reads_what_their_account_can_read_now(team, discord, running, new_token):
    guild = team.guild
    asked = guild.post(team.bob, team.general, "When is the launch?")
    launch = guild.post(team.ana, team.general, f"The launch is on 14 March, see <#{team.private['id']}>", asked)
    guild.post(team.ana, team.general, "Lunch is here")
    thread = guild.thread(team.general, "Launch party", launch)
    cake = guild.post(team.bob, thread, "I will bring cake")
    secret = guild.post(team.ana, team.private, "The launch budget is for zeppelins")
    async with running(team.general, team.private, **ON) as app:
        cog = await serving(app)
        for message in (launch, secret):
            await discord.menu(team.ana, "Record as a decision", message)
        (url, anas), (_, bobs) = await new_token(team.ana, team.general), await new_token(team.bob)

        async def everything(mcp):
            calls = {
                "search": {"query": "launch budget"},
                "ask": {"question": "what is the launch budget for?"},
                "thread_context": {"message": link(secret)},
                "channels": {},
                "decisions": {"about": "launch"},
            }
            assert {tool.name for tool in (await mcp.list_tools()).tools} == calls.keys()
            results = {name: (await mcp.call_tool(name, given)).model_dump_json() for name, given in calls.items()}
            return {name for name, result in results.items() if re.search("zeppelins|staff-room", result)}

        async with client(url, anas) as ana, client(url, bobs, mode="legacy") as bob:
            assert len(await everything(ana)) == 5
            assert await everything(bob) == set()

            answer = (await bob.call_tool("ask", {"question": "when is the launch?"})).structured_content
            assert "14 March" in answer["answer"] and link(launch) in [one["url"] for one in answer["citations"]]
            [decision] = (await bob.call_tool("decisions", {})).structured_content["decisions"]
            assert decision["message"]["text"] == "The launch is on 14 March, see #unknown"
            assert (await bob.call_tool("decisions", {"about": "hiring"})).structured_content["decisions"] == []
            for message, around, expected in ((cake, 5, [launch, cake]), (launch, 0, [asked, launch])):
                context = await bob.call_tool("thread_context", {"message": message["id"], "around": around})
                assert [one["id"] for one in context.structured_content["messages"]] == [m["id"] for m in expected]
            refusals = [
                await bob.call_tool("thread_context", {"message": given})
                for given in (secret["id"], "1234", "9" * 30, "nonsense")
            ]
            assert all(one.is_error for one in refusals) and len({one.content[0].text for one in refusals}) == 1
            assert (await bob.call_tool("search", {"query": "x" * 5000})).is_error

            await discord.ask(team.bob, "my email is bob@example.com")
            for question in ("what is my email?", "forget my email"):
                assert "example.com" not in repr(await bob.call_tool("ask", {"question": question}))
            assert "bob@example.com" in await discord.ask(team.bob, "what is my email?")

            await app.options.set(cog.switch, False, OPERATOR, int(guild.id), int(team.private["id"]))
            assert await everything(ana) == set(), "where the admins have switched it off"
            await app.options.set(cog.switch, None, OPERATOR, int(guild.id), int(team.private["id"]))
            guild.delete_role(team.staff)
            guild.delete(launch)
            await discord.command(team.ana, "help")
            assert await everything(ana) == set()
            assert "14 March" not in repr(await ana.call_tool("search", {"query": "launch"}))


async def test_a_token_is_hashed_and_ends_in_every_way(team, discord, running, database, new_token):
    settings = {**ON, "OPERATOR_IDS": team.olga["id"], "MCP_PUBLIC_URL": "https://earshot.test/mcp"}
    async with running(team.general, **settings) as app:
        url = f"http://127.0.0.1:{(await serving(app)).port}/mcp"
        shown, tokens = zip(*[await new_token(team.bob) for _ in range(5)], strict=True)
        own, pasted, by_operator, expiring, erased = tokens
        assert set(shown) == {"https://earshot.test/mcp"} and "which is the most" in await new_token(team.bob)
        assert not database.holds(own.removeprefix("earshot_"))
        assert [await status_of(url, token) for token in (own, "earshot_" + "0" * 64, "x")] == [200, 401, 401]
        assert [await status_of(url, own, Host=host) for host in ("earshot.test", "other.test")] == [200, 421]

        await discord.press(team.bob, await discord.command(team.bob, "token"), f"Revoke …{own[-4:]}")
        await app.options.set((await serving(app)).switch, False, OPERATOR, int(team.guild.id))
        team.guild.post(team.bob, team.general, f"why does {pasted} not work?")
        [warning] = await until(lambda: discord.sent_to(team.bob))
        assert "I revoked it" in warning["content"] and not database.texts()

        assert "whoever runs the bot" in (await discord.command(team.bob, "mcp tokens"))["content"]
        listed = (await discord.command(team.olga, "mcp tokens"))["content"]
        number = re.search(rf"#(\d+)` <@{team.bob['id']}> `…{by_operator[-4:]}", listed)[1]
        assert "Revoked 1 token" in (await discord.command(team.olga, "mcp revoke", number=int(number)))["content"]
        database.run("UPDATE mcp_tokens SET expires_at = now() WHERE ending = %s", expiring[-4:])
        assert [await status_of(url, token) for token in tokens] == [401, 401, 401, 401, 200]

        app.settings = app.settings.model_copy(update={"requests_per_minute": 1})
        async with client(url, erased) as bob:
            assert "faster than I may answer" in (await bob.call_tool("channels", {})).content[0].text
        await app.archive.erasures.begin(int(team.bob["id"]), opt_out=True)
        assert await status_of(url, erased) == 401
    with pytest.raises(httpx2.ConnectError):
        await status_of(url, erased)


async def test_no_token_is_made_while_another_program_has_the_port(team, discord, running, new_token, caplog):
    with socket.create_server(("127.0.0.1", 0)) as other:
        async with running(team.general, **{**ON, "MCP_PORT": other.getsockname()[1]}) as app:
            cog = await serving(app)
            await until(lambda: "cannot listen" in caplog.text)
            shown = await discord.command(team.bob, "token")
            assert "port is not free" in shown["content"] and not shown["components"]
            other.close()
            await until(lambda: not cog._cannot_listen)
            assert await status_of(*await new_token(team.bob)) == 200
            assert caplog.text.count("cannot listen") == 1
