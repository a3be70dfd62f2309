"""Listing, reading, writing, exporting and deleting pages, none of which needs a chat model."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Literal

from bot.cog import action, command, completion, intent
from bot.contracts import Portrait
from bot.language.locales import say
from bot.language.markdown import escape
from bot.language.terms import term_ids
from bot.messages import Message
from bot.turn import Button, File, Refusal, Reply, Request
from cogs.notebook.book import LONGEST_PAGE
from cogs.notebook.pages import Entry, Kind, Page, flags, pages_of
from cogs.notebook.part import Part

_LISTED_AT_ONCE = 15
_LOG_LINES = 20
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!;]) |\n")


class Wiki(Part):
    @intent()
    async def show_my_notebook(self, request: Request) -> Reply | None:
        return await self.notebook_list(request) if request.place.is_dm else None

    @command(group="notebook")
    async def notebook_list(self, request: Request) -> Reply:
        return await self.more_pages(request, "0")

    @action()
    async def more_pages(self, request: Request, argument: str) -> Reply:
        locale, start, entries = request.locale, int(argument), await self.book.entries(request)
        flagged, pages = flags(entries, request.now, timedelta(days=self.settings.stale_days)), pages_of(entries)
        shown, lines = pages[start : start + _LISTED_AT_ONCE], [self.say(locale, "pages")]
        for page in shown:
            notes = [self.say(locale, f"choices.{page.kind}").lower()] * bool(page.title)
            notes += [f"**{self.say(locale, f'flags.{flag}.name')}**" for flag in flagged.get(page.handle, ())]
            lines.append(f"- {escape(page.name(locale))}" + f" ({', '.join(notes)})" * bool(notes))
        for flag in dict.fromkeys(flag for page in shown for flag in flagged.get(page.handle, ())):
            lines.append(self.say(locale, f"flags.{flag}.means", days=f"{self.settings.stale_days:g}"))
        lines += [self.say(locale, "how_to_start")] * (not any(page.title for page in pages))
        buttons = [Button(page.name(locale), "open_page", page.handle) for page in shown]
        if len(pages) > start + _LISTED_AT_ONCE:
            buttons.append(Button(self.say(locale, "buttons.more"), "more_pages", str(start + _LISTED_AT_ONCE)))
        records = tuple(page.entries[0].record for page in shown if page.title)
        return Reply("\n".join(lines), records=records, buttons=tuple(buttons))

    @command(group="notebook")
    async def notebook_read(self, request: Request, page: str) -> Reply:
        return await self._show(request, await self.page_called(request, page))

    @action(shown="privately")
    async def open_page(self, request: Request, argument: str) -> Reply:
        return await self._show(request, await self._pressed(request, argument))

    @command(group="notebook")
    async def notebook_write(
        self, request: Request, text: str, title: str = "", kind: Literal["note", "skill", "profile", "log"] = "note"
    ) -> Reply:
        return await self.keep(request, kind, title, text)

    @command(on_message=True)
    async def save_to_notebook(self, request: Request) -> Reply:
        found = [message for message in await self.app.answerer.read(request, request.quoted) if message.text]
        if not found:
            raise Refusal(say(request.locale, "no_such_message"))
        [text] = await self.app.reader.with_channel_names(request.scope, [found[0].text[: LONGEST_PAGE - 300]])
        author = say(request.locale, "unknown_author") if found[0].forwarded else found[0].author
        return await self.keep(request, "note", "", f"{text}\n({author}, {found[0].url})", found)

    @command(group="notebook")
    async def notebook_edit(self, request: Request, page: str, new: str, old: str = "") -> Reply:
        found = await self.page_called(request, page)
        if not old:
            return await self._rewrite(request, found, new, title=page if found.is_called(page) else "")
        await self.substitute(request, found, old, new)
        return Reply(self.say(request.locale, "edited"))

    @action(form=LONGEST_PAGE)
    async def rewrite_page(self, request: Request, argument: str, typed: str) -> Reply:
        return await self._rewrite(request, await self._pressed(request, argument), typed)

    @command(group="notebook")
    async def notebook_delete(self, request: Request, page: str) -> Reply:
        return await self.ask_to_delete_page(request, (await self.page_called(request, page)).handle)

    @action()
    async def ask_to_delete_page(self, request: Request, argument: str) -> Reply:
        locale, page = request.locale, await self._pressed(request, argument)
        buttons = (
            Button(self.say(locale, "buttons.delete"), "delete_page", argument, dangerous=True),
            Button(self.say(locale, "buttons.keep"), "leave_as_it_is"),
        )
        question = self.say(locale, "delete_page", title=escape(page.name(locale)))
        return Reply(question, records=page.records, buttons=buttons)

    @action()
    async def delete_page(self, request: Request, argument: str) -> Reply:
        page = await self._pressed(request, argument)
        await self.book.delete(page.records)
        return Reply(self.say(request.locale, "deleted_profile" if page.kind == "profile" else "deleted"))

    @action()
    async def leave_as_it_is(self, request: Request, argument: str) -> Reply:
        return Reply(self.say(request.locale, "unchanged"))

    @command(group="notebook")
    async def notebook_export(self, request: Request) -> Reply:
        locale, entries, parts = request.locale, list(map(_inert, await self.book.entries(request))), []
        for page in pages_of(entries):
            kind = f" ({self.say(locale, 'choices.skill').lower()})" * (page.kind == "skill")
            facts = [f"- {line}" for line in await self.facts(request)] if page.kind == "profile" else []
            lines = [*facts, *(self._dated(request, entry) for entry in page.entries)]
            parts.append("\n".join([f"# {page.name(locale)}{kind}", "", *lines]))
        tasks = [f"- {e.text} ({self.say(locale, f'choices.{e.state}').lower()})" for e in entries if e.kind == "task"]
        parts.append("\n".join([f"# {self.say(locale, 'tasks')}", "", *tasks, ""]))
        file = File("notebook.md", "\n\n".join(parts).encode())
        return Reply(self.say(locale, "exported"), records=tuple(entry.record for entry in entries), files=(file,))

    @completion("page")
    async def page_names(self, request: Request) -> list[str]:
        return [page.name(request.locale) for page in await self.book.pages(request)]

    async def keep(self, request: Request, kind: Kind, title: str, text: str, sources: Sequence[Message] = ()) -> Reply:
        """What the person says of themselves goes to their facts, where those have a place for it."""
        lines = []
        for sentence in _SENTENCE_END.split(text[:LONGEST_PAGE]) if kind == "profile" and request.text else ():
            if learned := await self.learn(replace(request, text=sentence)):
                text = text.replace(sentence, "", 1)
                lines.append(learned.text)
        if lines and not text.strip():
            return Reply("\n".join(lines))
        entry = await self.book.add(request, kind, title, text, sources)
        lines.append(self.say(request.locale, f"kept.{kind}", what=escape(entry.title or entry.text)))
        lines += [self.say(request.locale, "drawn")] * bool(sources)
        return Reply("\n".join(lines), records=(entry.record,))

    async def substitute(
        self, request: Request, page: Page, old: str, new: str, sources: Sequence[Message] = ()
    ) -> None:
        """Words that were drawn from messages go in an entry apart, so that they take nothing else when they go."""
        pattern = re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, old.split())) + r"(?!\w)", re.IGNORECASE)
        if not (holders := [entry for entry in page.entries if old.strip() and pattern.search(entry.text)]):
            raise Refusal(self.say(request.locale, "no_such_words"))
        async with self.app.db.transaction():
            for entry in holders:
                await self.book.reword(request, entry, pattern.sub(lambda _: "" if sources else new, entry.text))
            if sources and new.strip():
                inherited = await self.book.behind(request, page.records)  # as the title may have come from there
                await self.book.add(request, page.kind, page.title, new, list({*sources, *inherited}))

    async def page_called(self, request: Request, name: str) -> Page:
        """By its title, or by words that only its title has."""
        pages, wanted = await self.book.pages(request), set(term_ids(name))
        like = [page for page in pages if wanted and wanted <= set(term_ids(page.title))]
        if found := [page for page in pages if page.is_called(name)] or like * (len(like) == 1):
            return found[0]
        raise Refusal(self.say(request.locale, "no_such_page"))

    async def facts(self, request: Request) -> list[str]:
        return [line for cog in self.app.declared.implementing(Portrait) for line in await cog.portrait(request)]

    async def learn(self, request: Request) -> Reply | None:
        for cog in self.app.declared.implementing(Portrait):
            learned: Reply | None = await cog.learn(request) if cog.is_on(request.place) else None
            if learned:
                return learned
        return None

    async def _pressed(self, request: Request, handle: str) -> Page:
        for page in await self.book.pages(request):
            if handle == page.handle or handle in map(str, page.records):
                return page
        raise Refusal(self.say(request.locale, "no_such_page"))

    async def _rewrite(self, request: Request, page: Page, text: str, title: str = "") -> Reply:
        """What they type is their own. So that it can outlive any message, it takes no title that came from one."""
        title = next((entry.title for entry in page.entries if entry.is_own), title)
        async with self.app.db.transaction():
            await self.book.delete(page.records)
            return await self.keep(replace(request, text=text), page.kind, title, text)

    async def _show(self, request: Request, page: Page) -> Reply:
        locale, entries = request.locale, page.entries[-_LOG_LINES:] if page.kind == "log" else page.entries
        await self.book.touch(page.records)
        facts = await self.facts(request) if page.kind == "profile" else []
        written = [line for entry in entries for line in self._dated(request, entry).splitlines() if line.strip()]
        lines = [f"**{escape(page.name(locale))}**", *map(escape, [*facts, *written])]
        notes = {
            "empty_page": not (facts or written),
            "about_facts": page.kind == "profile",
            "older_lines": len(entries) < len(page.entries),
            "drawn": not all(entry.is_own for entry in entries),
        }
        buttons = [Button(self.say(locale, "buttons.rewrite"), "rewrite_page", page.handle)] * (page.kind != "log")
        buttons += [Button(self.say(locale, "buttons.delete"), "ask_to_delete_page", page.handle)] * bool(entries)
        text = "\n".join([*lines, *(self.say(locale, note) for note in notes if notes[note])])
        return Reply(text, records=page.records, buttons=tuple(buttons))

    def _dated(self, request: Request, entry: Entry) -> str:
        return f"{request.day(entry.written_at)}: {entry.text}" if entry.kind == "log" else entry.text


def _inert(entry: Entry) -> Entry:
    """Their own Markdown is meant. What came from other people's messages stays text."""
    text = "\n".join(map(escape, entry.text.splitlines()))
    return entry if entry.is_own else replace(entry, title=escape(entry.title), text=text)
