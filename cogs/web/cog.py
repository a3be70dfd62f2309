"""What the web offers: asked for by name, called by the chat model, or tried when the archive has no answer."""

from collections.abc import Sequence
from dataclasses import replace

from yarl import URL

from bot.answering.evidence import Evidence
from bot.answering.tools import NeedsApproval
from bot.app import App
from bot.cog import Cog, command, fallback, intent, tool
from bot.contracts import Findings
from bot.language.locales import say
from bot.language.markdown import LINK, escape
from bot.language.question import Question
from bot.language.secrets import must_be_withheld
from bot.language.terms import term_ids
from bot.messages import storable
from bot.models.meter import current_tab
from bot.models.providers import ModelFailed, OverBudget
from bot.net.http import CouldNotRead
from bot.options import Option
from bot.turn import Passage, Refusal, Reply, Request, could_not_read
from cogs.web.pages import Pages
from cogs.web.sources import Page, Source, WebSettings, Wikipedia, engine
from cogs.web.wording import LONGEST_QUERY, SURE, UNSURE, Worldly, holds_an_order, page_links, query_of, wanted

UNASKED = Option("web_unasked", bool, True)
_MOST_RESULTS, _MOST_QUOTED = 5, 3
_LONGEST_TITLE = 60
_LONGEST_ADDRESS = 1000


class Web(Cog):
    Settings = WebSettings
    holds = ()
    options = (UNASKED,)

    def __init__(self, app: App, name: str, settings: WebSettings) -> None:
        super().__init__(app, name, settings)
        self._unasked = settings.unasked
        self._wikipedia = Wikipedia(app.http, settings, app.settings.operator_contact)
        self._engine = engine(app.http, settings) or self._wikipedia
        self._sources: list[Source] = [self._engine]
        if self._engine is not self._wikipedia:
            self._sources.append(self._wikipedia)
        self._pages, self._worldly = Pages(app, settings), Worldly(app.models.local, self.say)

    def recipients(self, locale: str) -> list[str]:
        who = ", ".join(source.name for source in self._sources)
        return [self.say(locale, "recipient" if self._unasked else "recipient_when_asked", who=who)]

    # For the chat model

    @tool(outside=True)
    async def search_web(self, request: Request, query: str) -> Sequence[Passage]:
        """Search the public web, in the asker's own words. Never for the server's own people, plans or talk."""
        await self._refuse_if_uncalled_for(request)
        return await self._search(request, self._engine, query)

    @tool(outside=True)
    async def search_wikipedia(self, request: Request, query: str) -> Sequence[Passage]:
        """Read what Wikipedia says of a subject that the asker named."""
        await self._refuse_if_uncalled_for(request)
        return await self._search(request, self._wikipedia, query)

    @tool(outside=True)
    async def read_page(self, request: Request, url: str) -> Sequence[Passage]:
        """Read a public web page, by the whole link that the asker or a search gave."""
        # Only a whole link is read, as an address put together from words could carry anything.
        if not (found := page_links(url)) or len(found[0]) > _LONGEST_ADDRESS:
            raise Refusal(self.say(request.locale, "not_a_link"))
        page = await self._pages.read(found[0] if "://" in found[0] else f"https://{found[0]}")
        if not (passages := self._passages(request, [page])):
            raise Refusal(self.say(request.locale, "no_text"))
        return passages

    # Asked for

    @command(group="web", private=False)
    async def web_search(self, request: Request, query: str, private: bool = False) -> Reply:
        return await self._look_up(request, self._engine, query)

    @command(group="web", private=False)
    async def web_wikipedia(self, request: Request, subject: str, private: bool = False) -> Reply:
        return await self._look_up(request, self._wikipedia, subject)

    @command(group="web", private=False)
    async def web_read(self, request: Request, link: str, question: str = "", private: bool = False) -> Reply:
        _refuse_secrets(request, f"{link} {question}")
        passages = [replace(passage, pointed_at=True) for passage in await self.read_page(request, link)]
        asked = Question(question or self.say(request.locale, "sum_it_up"), question)
        return await self._written(request, asked, passages) or await self._quoted(request, asked, passages)

    @intent()
    async def ask_the_web(self, request: Request) -> Reply | None:
        """The router's guess sends nothing out: the words must also hold the order."""
        if page_links(request.text):
            return await self.ask_of_a_page(request)
        for name, source in (("search_wikipedia", self._wikipedia), ("search_web", self._engine)):
            if (query := wanted(request.text, self.say.everywhere(f"orders.{name}"))) is None:
                continue
            if request.earlier.subject and not term_ids(query):  # "google that", which may be someone else's question
                needed = NeedsApproval(self.app.declared.tools[name].usable, {"query": request.earlier.subject})
                return await self.app.tools.ask_approval(request, needed, Evidence("", None))
            return await self._look_up(request, source, query if term_ids(query) or " " in query else "")
        return None

    @intent()
    async def ask_of_a_page(self, request: Request) -> Reply | None:
        if not (found := page_links(request.text)):
            return None
        rest = query_of(LINK.sub(" ", request.text))
        return await self.web_read(request, found[0], rest if term_ids(rest) else "")

    # Unasked

    @fallback
    async def try_outside(self, request: Request) -> Reply | None:
        has_tried = not {"search_web", "search_wikipedia"}.isdisjoint(current_tab().tools)
        if has_tried or not self._may_go_unasked(request):
            return None
        if (score := await self._worldly.judge(request, await self.app.reader.read(request))) < SURE:
            return Reply(self.say(request.locale, "kept_inside")) if score > UNSURE and not request.alone else None
        question, failures = Question(request.text, request.text), []
        for source in self._sources:
            try:
                passages = await self._search(request, source, request.text)
            except CouldNotRead as failure:
                failures.append(f"-# {could_not_read(request.locale, failure)}")
                continue
            if passages and (reply := await self._written(request, question, passages)):
                return replace(reply, text="\n".join([reply.text, *failures]))
        return Reply("\n".join(failures)) if failures else None

    async def _refuse_if_uncalled_for(self, request: Request) -> None:
        """Holds the chat model to the same. A request with no words is the asker's button."""
        orders = self.say.everywhere("orders.search_wikipedia") + self.say.everywhere("orders.search_web")
        if request.text and not holds_an_order(request.text, orders):
            is_ours = self._worldly.is_plainly_ours(request.text, await self.app.reader.read(request))
            if is_ours or not self._may_go_unasked(request):
                raise Refusal(self.say(request.locale, "not_unasked"))

    def _may_go_unasked(self, request: Request) -> bool:
        return self._unasked and self.app.options.get(UNASKED, request.place)

    async def _look_up(self, request: Request, source: Source, query: str) -> Reply:
        _refuse_secrets(request, request.text)
        question = Question(query, query)
        if not (passages := await self._search(request, source, query)):
            return Reply(self.say(request.locale, "no_results", source=source.name, query=escape(query_of(query))))
        return await self._written(request, question, passages) or await self._quoted(request, question, passages)

    async def _search(self, request: Request, source: Source, query: str) -> list[Passage]:
        if not 0 < len(query := query_of(query)) <= LONGEST_QUERY:
            raise Refusal(self.say(request.locale, "too_long" if query else "for_what", limit=LONGEST_QUERY))
        return self._passages(request, await source.search(query, request.locale))

    def _passages(self, request: Request, pages: list[Page]) -> list[Passage]:
        passages = []
        for page in pages:
            if page.text.strip() and (host := _host(page.url)):
                title = " ".join(page.title.split())
                title = title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…"
                when = request.moment(page.read_at)
                label = self.say(request.locale, "label", page=f"{title} ({host})" if title else host, when=when)
                passages.append(Passage(storable(label), storable(page.text), page.url, outside=True))
        return passages[:_MOST_RESULTS]

    async def _written(self, request: Request, question: Question, passages: list[Passage]) -> Reply | None:
        """By the chat model, or quoted if there is none to be had. None if it finds no answer in them."""
        writer, heading = self.app.writer, "quotes"
        if chat := self.app.chat(request.place):
            manner = replace(await writer.manner(request), chats=False)
            tools = {"read_page": self.app.declared.tools["read_page"].usable}
            asking = await writer.prompt(request, question, Findings(), (), passages, manner, tools)
            try:
                reply, declined = await writer.write(chat, request, asking)
            except ModelFailed as failure:
                heading = "over_budget" if isinstance(failure, OverBudget) else "model_failed"
            except CouldNotRead:  # a result that it tried to open; their excerpts still stand
                pass
            else:
                if reply or declined:
                    return reply
        return await self._quoted(request, question, passages, heading)

    async def _quoted(
        self, request: Request, question: Question, passages: list[Passage], heading: str = "quotes"
    ) -> Reply:
        size = 450 if len(passages) == 1 else 150  # so that it fits in one message
        return await self.app.answerer.quote(request, question, Findings(), heading, size, passages[:_MOST_QUOTED])


def _refuse_secrets(request: Request, text: str) -> None:
    if must_be_withheld(text):
        raise Refusal(say(request.locale, "withheld"))


def _host(url: str) -> str:
    """Empty unless it is a web address."""
    try:
        address = URL(url)
        is_usable = address.scheme in ("http", "https") and len(url) <= _LONGEST_ADDRESS
        return (address.raw_host or "").removeprefix("www.")[-40:] if is_usable else ""
    except ValueError:
        return ""
