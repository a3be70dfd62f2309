"""How the workspace takes part in a conversation, and what it holds."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from aiohttp import web

from bot.app import App
from bot.cog import Held, after, before, claim, context, job, page, voice
from bot.contracts import Findings
from bot.files import prompt
from bot.language.locales import say
from bot.language.markdown import links
from bot.language.question import Question
from bot.language.secrets import is_private, must_be_withheld
from bot.language.terms import words
from bot.models.meter import current_tab
from bot.models.providers import ModelFailed, OverBudget
from bot.net.http import CouldNotRead
from bot.storage.people import OptedOut
from bot.storage.provenance import SourceGone
from bot.turn import File, Manner, Passage, Refusal, Reply, Request, could_not_read
from cogs.sandbox import formats, paths, showing
from cogs.sandbox.desk import attached
from cogs.sandbox.page import Page
from cogs.sandbox.settings import SandboxSettings
from cogs.sandbox.tools import Doings, Tools, doings, done
from cogs.sandbox.wording import block, named, refusal
from cogs.sandbox.workspace import Draft, Entry

_ROUNDS = 6  # to look, run, and mend the code a few times
_LISTING_ROOM, _PREVIEW_ROOM, _MOST_PREVIEWS = 1500, 600, 3
_STILL_AT_HAND = timedelta(minutes=30)
_PART = 30_000  # bytes of a file in one row of the export
_EXPORTED = """
    sandbox_files f LEFT JOIN derived ON derived.id = derived_id
    WHERE person_id = %(person)s AND (derived_id IS NULL OR channel_ids <@ %(scope)s::bigint[])
"""


class Sandbox(Tools):
    Settings = SandboxSettings
    holds = (
        Held("files", f"SELECT f.id, path, length(content) AS bytes, written_at FROM {_EXPORTED} ORDER BY path, f.id"),
        Held(
            "contents",
            f"""
            SELECT id AS file_id, path, part,
                   translate(encode(substr(content, part * {_PART} + 1, {_PART}), 'base64'), E'\\n', '') AS base64
            FROM (SELECT f.id, path, content FROM {_EXPORTED}) kept,
                 generate_series(0, (length(content) - 1) / {_PART}) part ORDER BY id, part
            """,
        ),
        Held("links", "SELECT folder, expires_at FROM sandbox_links WHERE person_id = %(person)s ORDER BY id"),
    )

    def __init__(self, app: App, name: str, settings: SandboxSettings) -> None:
        super().__init__(app, name, settings)
        self._page, self._manner = Page(app, settings, self._links), Manner(prompt("sandbox"), rounds=_ROUNDS)

    def recipients(self, locale: str) -> list[str]:
        return [self.say(locale, "recipient")] if self.app.models.chat else []

    @before
    async def begin(self, request: Request) -> Request:
        doings.set(Doings())
        return request

    @claim
    async def about_their_file(self, request: Request) -> Reply | None:
        """Is answered without searching the archive, whose chance finds a result would otherwise be tied to."""
        app, chat = self.app, self.app.chat(request.place)
        if not (chat and request.place.is_dm and await self._is_about_a_file(request)):
            return None
        question, linked = await app.reader.read_in_context(request), await app.answerer.linked(request)
        passages = [*await self.at_hand(request, question), *request.forwarded]
        manner, tools = await app.writer.manner(request), await app.tools.offered(request)
        asking = await app.writer.prompt(request, question, Findings(), linked, passages, manner, tools)
        current_tab().personal = True
        try:
            reply, _ = await app.writer.write(chat, request, asking)
        except ModelFailed as failure:
            raise refusal(
                request.locale, "over_budget" if isinstance(failure, OverBudget) else "model_failed"
            ) from None
        if reply is None:  # what was computed stands, though the model's own words cited nothing
            printed = done().printed.strip() and f"{self.say(request.locale, 'only_printed')}\n{block(done().printed)}"
            shown = asking.evidence.reply(printed or self.say(request.locale, "no_answer"))
            reply = replace(shown, sources=(*shown.sources, *request.earlier.sources), written=True)
        return replace(reply, answers="" if is_private(request.text) else request.text)

    @context
    async def at_hand(self, request: Request, question: Question) -> list[Passage]:
        """Keeps what was attached, and says which files there are."""
        if not request.place.is_dm:
            return []
        workspace, brought = self._desk(request).workspace, await self._keep_attachments(request)
        if not (every := sorted(await workspace.entries(), key=lambda entry: -entry.id)):
            return []
        pointed_at = self._pointed_at(request, every)
        meant = [entry for entry in every if entry.path in brought or entry in pointed_at]
        # Even the name of a file that is tied to messages ties to them whatever is written next.
        rest = [e for e in every if e not in meant and (not e.record or request.now - e.written_at < _STILL_AT_HAND)]
        passages = showing.listing(request.locale, [*meant, *rest], len(every) - len(meant + rest), _LISTING_ROOM)
        for entry in meant[:_MOST_PREVIEWS]:
            for sheet, text in list((await workspace.texts(entry)).items())[:_MOST_PREVIEWS]:
                start = showing.passage(
                    entry, await asyncio.to_thread(showing.lines, text, 1, _PREVIEW_ROOM), sheet=sheet
                )
                passages.append(replace(start, quotable=entry.path not in brought))
        # Ahead of an attached document's own text, which could take all the room.
        return [replace(passage, pointed_at=bool(meant)) for passage in passages]

    @voice
    async def computing(self, request: Request) -> Manner | None:
        return self._manner if request.place.is_dm else None

    @after
    async def hand_over(self, request: Request, reply: Reply) -> Reply:
        """Saves what the model wrote, and attaches it."""
        state, locale = done(), request.locale
        doings.set(None)
        drafts = await self._settle(request, state, reply) if state.unsaved.drafts else []
        written, notes = [*state.kept, *(draft.path for draft in drafts)], state.notes
        if reply.unanswered and request.place.is_dm and _brings_spreadsheets(request):
            if not self.app.chat(request.place):
                notes.append(self.say(locale, "no_model"))
            elif state.kept and not request.text:  # nothing was asked, so nothing was missed
                reply = replace(reply, text=self.say(locale, "what_next"))
        if written:
            saved = await self._saved(request, written)
            files, left = attached(locale, [File(draft.path, draft.content) for draft in drafts])
            notes = [*saved.text.splitlines(), *left, *notes]
            unsent = [file for file in reply.files if file not in state.sent]
            reply = replace(reply, files=(*unsent, *files), records=(*reply.records, *saved.records))
        return replace(reply, text="\n".join([reply.text, *(f"-# {note}" for note in dict.fromkeys(notes))]))

    @page("/files/{token}")
    async def folder(self, request: web.Request) -> web.StreamResponse:
        return await self._page.serve(request)

    @job(seconds=1, every_shard=True)
    async def probe(self) -> None:
        """So that the operator hears at start-up if no code can run."""
        await self._engine.is_ready()

    @job(seconds=60)
    async def expire(self) -> None:
        await self._links.expire()

    async def _is_about_a_file(self, request: Request) -> bool:
        """A spreadsheet that they attached, or a text file that they point at. Other kinds take the ordinary way."""
        text, workspace = request.text, self._desk(request).workspace
        if not text or must_be_withheld(text):
            return False
        if request.attachments:
            is_ours = _brings_spreadsheets(request)
        else:
            meant = self._pointed_at(request, await workspace.entries())
            is_ours = bool(meant and await workspace.texts(meant[0]))
        intent = await self.app.router.route(text) if is_ours else None
        return is_ours and not (intent and intent.personal and intent.cog is not self)

    def _pointed_at(self, request: Request, entries: Sequence[Entry]) -> list[Entry]:
        """By name, or else as "this spreadsheet", which may have come in a message of its own."""
        if by_name := [entry for entry in entries if paths.is_named(entry.path, request.text)]:
            return by_name
        said = f" {' '.join(words(request.text))} "
        means_another = request.attachments or request.quoted or links(request.text)
        if means_another or not any(f" {phrase} " in said for phrase in self.say.everywhere("this_spreadsheet")):
            return []
        recent = (entry for entry in entries if not entry.record and request.now - entry.written_at < _STILL_AT_HAND)
        return [entry for entry in recent if formats.is_spreadsheet(entry.path)]

    async def _settle(self, request: Request, state: Doings, reply: Reply) -> list[Draft]:
        """Only the model's own reply, or its request for approval, lists all that it was shown."""
        if not ((reply.written and not reply.unanswered) or any(b.purpose == "approve" for b in reply.buttons)):
            state.notes.append(self.say(request.locale, "unfinished"))
            return []
        try:
            await self._desk(request).settle(state.unsaved, reply)
        except SourceGone:
            raise Refusal(say(request.locale, "changed")) from None
        return list(state.unsaved.drafts.values())

    async def _keep_attachments(self, request: Request) -> list[str]:
        """Returns their paths. One that cannot be kept is noted, and the question goes on."""
        brought: list[str] = []
        for attachment in (one for one in request.attachments if not (one.is_voice or request.repeated)):
            path = paths.from_name(attachment.name)
            try:
                path, is_new = await self._desk(request).take(attachment, path)
            except OptedOut:
                break
            except (Refusal, CouldNotRead) as failure:
                why = could_not_read(request.locale, failure) if isinstance(failure, CouldNotRead) else failure
                done().notes.append(self.say(request.locale, "not_kept", name=named(path), why=why))
            else:
                brought.append(path)
                done().kept += [path] * is_new
        return brought


def _brings_spreadsheets(request: Request) -> bool:
    return {formats.is_spreadsheet(attachment.name) for attachment in request.attachments} == {True}
