"""What the companion's tests share."""

import json
from contextlib import asynccontextmanager

import pytest

from bot.access.scope import OPERATOR
from bot.access.server import ADD_REACTIONS, EMBED_LINKS
from bot.models.providers import corrections
from tests.community import choose
from tests.loopback.giphy import Giphy


@pytest.fixture
async def giphy():
    async with Giphy().open() as giphy:
        yield giphy


@pytest.fixture
def companion(team, running, llm):
    """Runs the bot with a chat model, and with the cog switched on in the team's server."""

    @asynccontextmanager
    async def run(*channels, **settings):
        team.guild.grant(team.guild.bot_role, ADD_REACTIONS | EMBED_LINKS)
        async with running(*channels, **llm.settings, **settings) as app:
            await choose(app, team.guild, companion=True)
            yield app

    return run


async def give_sight(app):
    await app.options.set(corrections("openai/scripted"), {"vision": True}, OPERATOR, 0)


def sent(request):
    """All of a request to the model, pictures and tool results included."""
    return json.dumps(request["messages"], ensure_ascii=False)


def has_used_a_tool(request):
    return request["messages"][-1]["role"] == "tool"


def last_asked(llm):
    """The latest request for an answer. Others, such as for a conversation's summary, may come at any time."""
    return next(request for request in reversed(llm.requests) if "You are Earshot" in sent(request))
