"""A model hangs, breaks off, or says what no model should."""

import asyncio
import json
from contextlib import asynccontextmanager

from aiohttp import web

from tests.faults.stage import staged
from tests.loopback.guild import link
from tests.loopback.llm import Llm, calls, extracting, is_extraction, repeat_everything

QUESTION = "when is the launch?"


async def hang():
    await asyncio.Event().wait()


class Unsound(Llm):
    """While it has a `body`, that is its whole response to anything."""

    body = None

    async def _chat(self, http):
        return await self._instead(http) or await super()._chat(http)

    async def _embed(self, http):
        return await self._instead(http) or await super()._embed(http)

    async def _instead(self, http):
        if self.body is None:
            return None
        self.requests.append(request := await http.json())
        if self.body is hang:
            await hang()
        return web.Response(body=self.body(request) if callable(self.body) else self.body, content_type=self.kind)

    @property
    def kind(self):
        return "application/json" if callable(self.body) else "text/event-stream"


@asynccontextmanager
async def with_a_model(folder, **settings):
    """Also gives the one message in the archive."""
    async with Unsound().open() as llm, staged(folder) as stage:
        launch = stage.guild.post(stage.ana, stage.general, "The launch is on 14 March")
        stage.settings |= {**llm.settings, "LLM_TIMEOUT_SECONDS": 5, "LLM_REQUESTS_PER_MINUTE": 100_000, **settings}
        await stage.start()
        await stage.agrees()
        yield stage, llm, launch


async def chat_hangs_or_talks_rubbish(folder):
    """Each question gets one reply, which ends up citing the message."""
    async with with_a_model(folder, LLM_RETRIES=0) as (stage, llm, launch):

        async def answer(wanted):
            question = stage.discord.say_to_bot(stage.bob, QUESTION)
            await stage.until(lambda: wanted in repr(stage.discord.replies_to(question)), 30)
            [reply] = stage.discord.replies_to(question)
            assert link(launch) in reply["content"]

        for llm.body in (hang, b"", b"<html>Bad gateway</html>", b"data: {oops\n\n", b"data: 7\n\n", b"\xff\xfe\0"):
            await answer("closest that I found")
        llm.body = None
        for said in (
            ["It is in March [1]. And ", hang],
            ["\0\ud83d \x1b[2J \u202e" * 50],
            ["again " * 500] * 20,
            [{"content": 7}],
            [{"tool_calls": [{"index": 0}]}],
            [{"tool_calls": [{"index": 0, "function": {"name": "search_messages", "arguments": "{oops\0"}}]}],
            [calls("no_such_tool", query=1)],
            [calls("search_messages", query="\0\ud83d")],
        ):
            llm.script = lambda request, said=said: said
            await answer("closest that I found")
        llm.script = lambda request: "It is in \0Ma\ud83drch [1]."
        await answer("It is in Ma?rch")
        llm.script = repeat_everything
        await answer("14 March [[1]]")


async def extraction_hangs_or_talks_rubbish(folder):
    """The talk stays queued, and is read once the model is well."""
    async with with_a_model(folder, LLM_RETRIES=0, EXTRACTION_PAUSE_SECONDS=0.3) as (stage, llm, _):
        decision = {"message": "go with Postgres", "topic": "database", "outcome": "Postgres"}
        answers, well = [[hang], "}{ \0 not JSON"], extracting(decisions=[decision])
        llm.script = lambda request: answers.pop(0) if answers and is_extraction(request) else well(request)
        stage.guild.post(stage.ana, stage.general, "We decided to go with Postgres for the database")
        await stage.until(lambda: stage.database.column("SELECT 1 FROM decisions") == [1])
        assert not answers


def _vectors(vector):
    def body(request):
        data = [{"object": "embedding", "index": at, "embedding": vector} for at in range(len(request["input"]))]
        return json.dumps({"object": "list", "model": "m", "data": data, "usage": {"prompt_tokens": 1}}).encode()

    return body


async def embeddings_are_rubbish(folder):
    """Search goes on by words, and nothing that was stored spoils it afterwards."""
    async with with_a_model(folder, CHAT_MODEL="", EMBEDDING_MODEL="openai/counting") as (stage, llm, launch):
        vectors = [float("nan")] * 64, [], None, "rubbish", [1.0, 2.0, 3.0]
        for number, llm.body in enumerate((hang, *map(_vectors, vectors))):
            llm.requests.clear()
            stage.guild.post(stage.ana, stage.general, f"Something else about lunch, number {number}")
            await stage.until(lambda: llm.requests)
            assert link(launch) in await stage.discord.ask(stage.bob, QUESTION)
        llm.body = None
        await stage.agrees()
        assert link(launch) in await stage.discord.ask(stage.bob, QUESTION)
