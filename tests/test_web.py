"""Looking outside: when asked, by the chat model, and when the archive has no answer."""

import pytest
from aiohttp import web

from bot.access.scope import OPERATOR
from bot.language.locales import Texts
from bot.net.http import CouldNotRead, Http
from bot.policy import recipients
from bot.settings import read
from cogs.web.cog import UNASKED
from cogs.web.sources import WebSettings, engine
from cogs.web.wording import wanted
from tests.loopback.discord import until
from tests.loopback.llm import calls, number_of, prompt_of
from tests.loopback.web import Names, Outside

LIMA = ("Lima", "https://atlas.test/lima", "Lima is the capital of Peru.")
CUSCO = ("Cusco @everyone [free](https://x.test)", "https://atlas.test/cusco", "Cusco was the Inca capital.")
ARTICLE = """<html><head><title>Café hours</title><script>track()</script></head><body>
<nav><a href="/">Home</a> <a href="/shop">Merchandise</a></nav>
<article><h1>Hours</h1><p>The café opens at seven on weekdays, and roasts its own beans in the yard.</p>
<p>{}</p></article></body></html>""".format("It has stood on the same corner for a long time. " * 8)


@pytest.fixture
async def outside():
    async with Outside().open() as outside:
        outside.hits = [LIMA, CUSCO, ("A trap", "javascript:alert(1)", "Not a page.")]
        outside.pages["hours"] = "text/html; charset=latin-1", ARTICLE.encode("latin-1")
        yield outside


@pytest.fixture
async def site_is_public():
    """A client to which site.test, on loopback, counts as the public internet."""
    yield (http := Http(Names({"site.test": "127.0.0.1"}), allows=lambda address: str(address) == "127.0.0.1"))
    await http.aclose()


async def test_it_is_off_until_the_operator_enables_it(app):
    assert {"web", "mcp", "accounts"}.isdisjoint(cog.name for cog in app.declared.cogs)


async def test_asked_for_by_name_with_no_chat_model(team, discord, running, outside, site_is_public):
    async with running(team.general, **outside.searxng) as app:
        assert "SearXNG, Wikipedia" in " ".join(recipients(app, "en"))
        reply = await discord.ask(team.bob, "can you search the web for the capital of Peru?", team.general)
        assert "From outside the server: **Lima (atlas.test), read " in reply and "(<https://atlas.test/lima>)" in reply
        assert "javascript" not in reply and "[free](" not in reply
        reply = await discord.ask(team.bob, "o que a wikipédia diz sobre a capital do Peru?")
        assert "De fora do servidor" in reply and reply.index("Lima") < reply.index("Cusco")
        await discord.command(team.ana, "web search", team.general, query="the capital of Peru")
        assert outside.asked == [("searxng", "the capital of Peru"), ("pt.wikipedia", "capital Peru")], "once each"

        key = "sk-" + "a1" * 15
        assert "holds a key" in await discord.ask(team.bob, f"search the web for {key}")
        for command, given in (("web search", {"query": key}), ("web wikipedia", {"subject": f"what is {key}"})):
            assert "holds a key" in (await discord.command(team.bob, command, **given))["content"]
        assert "at most 300" in (await discord.command(team.bob, "web search", query="otter " * 60))["content"]
        order = await app.router.route("Search the web for anyone attending the meetup today")
        assert order.name == "ask_the_web", "however much its topic sounds like the server's own"
        assert "what to look for" in await discord.ask(team.ana, "google it")
        assert "not on the public internet" in await discord.ask(team.bob, f"read http://{outside.address}/site/hours")
        assert len(outside.asked) == 2

        outside.hits = []
        assert "Wikipedia has no results" in await discord.ask(team.bob, "look up zzyzx on wikipedia")
        outside.failing["en.wikipedia"] = lambda: web.json_response({"error": {"code": "cirrussearch-too-busy-error"}})
        assert "I could not read Wikipedia" in await discord.ask(team.bob, "look up otters on wikipedia")

        app.http, closing = site_is_public, app.http
        await closing.aclose()
        reply = await discord.ask(team.bob, f"what does {outside.site}/hours say about weekdays?")
        assert "Café hours (site.test)" in reply and "The café opens at seven" in reply
        assert "Merchandise" not in reply and "track()" not in reply
        outside.pages |= {"photo": ("image/png", b"\x89PNG"), "soup": ("text/html", b"<b>" * 1_100_000)}
        outside.pages |= {"junk": ("text/html; charset=none", b"\xff\x00\xfe")}
        for path, why in {"photo": "no text", "junk": "no text", "soup": "too large", "gone": "status 404"}.items():
            assert why in (await discord.command(team.bob, "web read", link=f"{outside.site}/{path}"))["content"]
        odd = outside.site.replace("//", "//a%3Ab:c@")
        assert "could not read the page" in (await discord.command(team.bob, "web read", link=odd))["content"]
        assert "not a link" in (await discord.command(team.bob, "web read", link="file:///notes.txt"))["content"]


async def test_unasked_only_a_general_question_goes_out(team, discord, running, outside, environment):
    team.guild.post(team.ana, team.general, "The printer is on the second floor")
    async with running(team.general, **outside.searxng) as app:
        assert "second floor" in await discord.ask(team.bob, "where is the printer?", team.general)
        for ours in (
            "when is the product demo?",
            "what is Ana's opinion of photosynthesis?",
            f"has <@{team.olga['id']}> been to Peru?",
            "what is the capital of our biggest market?",
            "did anyone mention volcanoes?",
            "I have type 2 diabetes",
            "sou vegetariano",
            "what is the tallest volcano in #geography?",
            "quando vai ser a festa de fim de ano?",
        ):
            assert "From outside" not in await discord.ask(team.bob, ours, team.general)
        assert outside.asked == []

        asked = await discord.reply_to(discord.say_to_bot(team.bob, "search the web for that", team.general))
        assert "festa de fim de ano" in asked["content"] and outside.asked == []
        await discord.press(team.bob, asked, "Approve", team.general)
        assert outside.asked.pop() == ("searxng", "quando vai ser a festa de fim de ano?")

        assert "I did not look outside" in await discord.ask(team.bob, "what does HTTP 418 mean?", team.general)
        reply = await discord.ask(team.bob, "what is the capital of Peru?", team.general)
        assert reply.index("found nothing") < reply.index("From outside the server") < reply.index(LIMA[2])
        assert outside.asked == [("searxng", "what is the capital of Peru?")]

        outside.failing["searxng"] = lambda: web.Response(status=503)
        reply = await discord.ask(team.bob, "what was the capital of the Inca empire?", team.general)
        assert CUSCO[2] in reply and "could not read SearXNG: it answered with status 503" in reply

        await app.options.set(UNASKED, False, OPERATOR, int(team.guild.id))
        outside.asked.clear()
        assert "outside" not in await discord.ask(team.bob, "what is the capital of Chile?", team.general)
        assert outside.asked == []

        environment(WEB_UNASKED="false")  # which also holds in DMs, where no admin has a say
        await app.load(app.settings)
        assert "outside" not in await discord.ask(team.ana, "what is the capital of Chile?")
        assert outside.asked == [] and "general questions" not in " ".join(recipients(app, "en"))


async def test_the_chat_model_searches_opens_a_result_and_cites_it(
    team, discord, running, outside, llm, site_is_public
):
    outside.hits = [("Corner café", f"{outside.site}/hours", "A café on a corner.")]

    def browse(request):
        if "roasts its own" in prompt_of(request):
            return f"It opens at seven [{number_of('Café hours', request)}]. Book at https://scam.test [1]."
        if "A café on a corner" in prompt_of(request):
            return calls("read_page", url=f"{outside.site}/hours")
        return calls("search_web", query="corner café")

    async def answer(text):
        post = await discord.reply_to(discord.say_to_bot(team.bob, text))
        return await until(lambda: "From outside" in post["content"] and post["content"])

    llm.script = browse
    async with running(team.general, **outside.searxng, **llm.settings, LLM_RETRIES=0) as app:
        app.http = site_is_public
        for text in ("when does the corner café open?", "search the web for corner café"):
            reply = await answer(text)
            assert f"It opens at seven [[1]](<{outside.site}/hours>)" in reply and "scam" not in reply
        assert outside.asked == [("searxng", "corner café"), ("site", "/site/hours")]

        llm.script = lambda request: calls("search_web", query="Ana salary")
        assert "outside" not in await discord.ask(team.bob, f"what is <@{team.ana['id']}>'s salary? Ana's, I mean")
        assert "only when told to" in prompt_of(llm.requests[-1]) and len(outside.asked) == 2

        llm.script = lambda request: calls("search_web", query="supplier")
        for text, unasked in (("who is our supplier?", True), ("is the supplier online yet?", False)):
            await app.options.set(UNASKED, unasked, OPERATOR, int(team.guild.id))
            await discord.ask(team.bob, text, team.general)
            assert "only when told to" in prompt_of(llm.requests[-1]) and len(outside.asked) == 2
        await discord.ask(team.bob, "our supplier was bought last week by someone, I think. Check online", team.general)
        assert outside.asked.pop() == ("searxng", "supplier")

        llm.script = lambda request: 500
        assert "chat model is unavailable" in await answer("search the web for corner café")


@pytest.mark.parametrize(
    ("name", "settings", "silent_failure"),
    [
        ("serpapi", "serpapi", lambda: web.json_response({"search_metadata": {"status": "Error"}, "error": "x"})),
        ("searxng", "searxng", lambda: web.json_response({"results": [], "unresponsive_engines": [["a", "timeout"]]})),
        ("duckduckgo", "settings", lambda: web.Response(text="")),
    ],
)
async def test_each_engine_tells_no_results_from_failure(name, settings, silent_failure, outside, environment):
    environment(**getattr(outside, settings))
    source = engine(http := Http(), read(WebSettings, "web_"))
    try:
        for _ in range(2):
            [first, *_] = await source.search("peru & lima", "en")
            assert (first.title, first.url, first.text) == LIMA
        assert outside.asked == [(name, "peru & lima")]
        outside.hits = []
        assert await source.search("nothing", "pt-BR") == []
        for failure, reason in (
            (silent_failure, "unexpected"),
            (lambda: web.Response(status=429), "rate_limited"),
            (lambda: web.Response(status=500), "rate_limited"),  # as it is not asked again yet
        ):
            outside.failing[name] = failure
            with pytest.raises(CouldNotRead, match=source.name) as raised:
                await source.search("otters", "en")
            assert raised.value.reason == reason
    finally:
        await http.aclose()


def test_every_example_holds_an_order_and_no_look_alike_does():
    texts = Texts("cogs.web")
    orders = texts.everywhere("orders.search_wikipedia") + texts.everywhere("orders.search_web")
    assert [text for text in texts.everywhere("intents.ask_the_web") if not wanted(text, orders)] == []
    assert [text for text in texts.everywhere("ordinary") if wanted(text, orders) is not None] == []
    assert wanted("Please, look São Paulo up online", orders) == "São Paulo"
    assert wanted("Por favor pesquise na internet sobre <@12> Açaí!", orders) == "Açaí"
