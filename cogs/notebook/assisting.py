"""What the chat model gets in a DM: an index of the notebook, and tools to read and change it."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import cached_property

from bot.cog import context, toolbox, voice
from bot.declarations import Tool
from bot.files import prompt
from bot.language.markdown import excerpt
from bot.language.question import Question
from bot.language.terms import term_ids
from bot.messages import Message
from bot.turn import Manner, Passage, Reply, Request, Usable
from cogs.notebook.pages import Entry, Kind, State, say
from cogs.notebook.tasks import Tasks

INDEX_CHARACTERS, _MOST_INDEXED = 3000, 30
_IN_FULL, _IN_BRIEF = 600, 60
_MOST_FOUND = 20
_MARKUP = re.compile(r"(?m)^-# |\\(.)|<(\w+://[^\s>]+)>")


class Assisting(Tasks):
    @voice
    async def as_an_assistant(self, request: Request) -> Manner | None:
        return self._manner if request.place.is_dm else None

    @context
    async def index(self, request: Request, question: Question) -> list[Passage]:
        """What bears on the question at some length, and the rest by its opening words."""
        if not request.place.is_dm:
            return []
        terms, room, passages = term_ids(question.text), INDEX_CHARACTERS, []
        if facts := await self.facts(request):
            passages.append(Passage(self.say(request.locale, "labels.profile"), "; ".join(facts), personal=True))
            room -= len(passages[0].text)
        for entry, shared in await self.book.ranked(request, terms, _MOST_INDEXED):
            bears = 2 * shared >= len(terms) > 0 or shared > 1
            # An answer inherits the sources of all that it was shown, so those come only where they may help.
            if bears or entry.is_own or entry.kind in ("task", "profile"):
                size = _IN_FULL if bears or entry.kind in ("task", "profile") else _IN_BRIEF
                passage = self.passage(request, entry, excerpt(entry.text, question.text, size))
                if (left := room - len(passage.label + passage.text) - 8) >= 0:
                    room = left
                    passages.append(replace(passage, quotable=3 * shared >= 2 * len(terms) > 0))
        return passages

    @toolbox
    async def notebook_tools(self, request: Request) -> list[Usable]:
        """Each lengthens every prompt, so it is offered only once there is something for it to work on."""
        if not request.place.is_dm:
            return []
        kinds = await self.book.kinds(request)

        def changing(handler: Callable[..., Awaitable[Sequence[Passage]]], verbs: Sequence[str] = ()) -> Tool:
            return Tool(self, handler, {"dm_only": True, "changes": True, "ordered_by": verbs})

        tools = [changing(self.add_to_notebook, say.everywhere("verbs.keeping"))]
        if kinds:
            tools.append(Tool(self, self.search_notebook, {"dm_only": True}))
        if kinds - {"task"}:
            tools += changing(self.edit_notebook, say.everywhere("verbs.editing")), changing(self.delete_from_notebook)
        if "task" in kinds:  # no verb orders it: "I haven't finished X" has all the words of "I have finished X"
            tools.append(changing(self.set_task))
        return [tool.usable for tool in tools]

    async def search_notebook(self, request: Request, query: str) -> Sequence[Passage]:
        """Read their pages and tasks in full. An empty query lists them."""
        terms = term_ids(query[:500])
        pages = [page for page in await self.book.pages(request) if page.is_called(query)]
        named = [entry for page in pages for entry in page.entries[-_MOST_FOUND:]]
        ranked = await self.book.ranked(request, terms, _MOST_FOUND)
        found = named or [entry for entry, shared in ranked if shared or not terms]
        await self.book.touch(entry.record for entry in found[:3] if entry.title and terms)
        return [self.passage(request, e, e.text if terms else excerpt(e.text, "", 200)) for e in found]

    async def add_to_notebook(self, request: Request, kind: Kind, text: str, title: str = "") -> Sequence[Passage]:
        """Add a task, or text to a page. Notes and skills have titles."""
        return self._done(request, await self.keep(request, kind, title, text, _drawn_on(request)))

    async def edit_notebook(self, request: Request, title: str, old: str, new: str) -> Sequence[Passage]:
        """Replace some words on a page."""
        await self.substitute(request, await self.page_called(request, title), old, new, _drawn_on(request))
        return self._done(request, Reply(self.say(request.locale, "edited")))

    async def delete_from_notebook(self, request: Request, title: str) -> Sequence[Passage]:
        """Delete a page."""
        await self.book.delete((await self.page_called(request, title)).records)
        return self._done(request, Reply(self.say(request.locale, "deleted")))

    async def set_task(self, request: Request, task: str, state: State) -> Sequence[Passage]:
        """Complete, dismiss or reopen a task."""
        return self._done(request, await self.move(request, await self.task_called(request, task), state))

    def passage(self, request: Request, entry: Entry, text: str) -> Passage:
        state = self.say(request.locale, f"choices.{entry.state}").lower()
        details = {"title": entry.title, "state": state, "date": request.day(entry.written_at)}
        label = self.say(request.locale, f"labels.{entry.kind}", **details)
        return Passage(label, text, record=entry.record, personal=True)

    @cached_property
    def _manner(self) -> Manner:
        return Manner(prompt("notebook"), chats=True)

    def _done(self, request: Request, reply: Reply) -> list[Passage]:
        """A passage is plain text, and is escaped again if it is quoted."""
        label, text = self.say(request.locale, "labels.notebook"), _MARKUP.sub(r"\1\2", reply.text)
        return [Passage(label, text, record=next(iter(reply.records), None), personal=True)]


def _drawn_on(request: Request) -> Sequence[Message]:
    """Nothing if they asked for it in their own words. An approved call has no words, and has its sources."""
    return () if request.text else request.earlier.sources
