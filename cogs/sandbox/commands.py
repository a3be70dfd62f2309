"""/files: all that a person can do to their workspace, none of which needs a chat model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from bot.app import App
from bot.cog import Cog, action, command, completion, intent
from bot.language.locales import moment
from bot.language.markdown import escape
from bot.messages import Attachment
from bot.turn import Button, File, Reply, Request
from cogs.sandbox import paths
from cogs.sandbox.desk import Desk, Unsaved, attached
from cogs.sandbox.engine import Engine
from cogs.sandbox.links import Links
from cogs.sandbox.settings import MB, SandboxSettings
from cogs.sandbox.wording import block, named, refusal, size
from cogs.sandbox.workspace import Entry, records_of

_MOST_LISTED = 40


class Commands(Cog):
    def __init__(self, app: App, name: str, settings: SandboxSettings) -> None:
        super().__init__(app, name, settings)
        self._settings, self._engine, self._links = settings, Engine(settings, app.settings), Links(app)

    def _desk(self, request: Request, unsaved: Unsaved | None = None) -> Desk:
        if not request.place.is_dm:
            raise refusal(request.locale, "dm_only")
        return Desk(self.app, self._settings, self._engine, request, unsaved)

    @intent(personal=True)
    async def my_files(self, request: Request) -> Reply | None:
        """In a server, "which files did I post in #design?" is for the archive, and the rest is pointed to a DM."""
        if request.attachments or (not request.place.is_dm and (await self.app.reader.read(request)).is_narrowed):
            return None
        return await self.files_list(request)

    @completion("path")
    async def known_paths(self, request: Request) -> Sequence[str]:
        entries = await self._desk(request).workspace.entries() if request.place.is_dm else []
        return [entry.path for entry in entries]

    @command(group="files")
    async def files_list(self, request: Request, folder: str = "") -> Reply:
        locale, workspace = request.locale, self._desk(request).workspace
        entries = await workspace.entries(paths.checked(locale, folder, folder=True))
        lines = [self._line(request, entry) for entry in entries[:_MOST_LISTED]] or [self.say(locale, "empty")]
        if len(entries) > _MOST_LISTED:
            lines.append(self.say(locale, "more", count=len(entries) - _MOST_LISTED))
        if any(entry.record for entry in entries[:_MOST_LISTED]):
            lines.append(self.say(locale, "about_tied"))
        used, most = size(locale, (await workspace.used())[0]), size(locale, self._settings.quota_mb * MB)
        return _about(entries, [*lines, self.say(locale, "used", used=used, most=most)])

    @command(group="files")
    async def files_read(self, request: Request, path: str) -> Reply:
        workspace = self._desk(request).workspace
        entry = await workspace.entry(path)
        start = [block(text) for text in list((await workspace.texts(entry)).values())[:1] if text.strip()]
        files, notes = attached(request.locale, [File(entry.path, await workspace.content(entry))])
        return replace(_about([entry], [self._line(request, entry).removeprefix("- "), *start, *notes]), files=files)

    @command(group="files")
    async def files_search(self, request: Request, text: str, folder: str = "") -> Reply:
        found = await self._desk(request).search(text, folder)
        lines = [line for entry, hits in found for line in (named(entry.path), *(f"> {escape(hit)}" for hit in hits))]
        return _about([entry for entry, _ in found], lines or [self.say(request.locale, "not_found")])

    @command(group="files")
    async def files_add(self, request: Request, file: Attachment, folder: str = "") -> Reply:
        desk, folder = self._desk(request), paths.checked(request.locale, folder, folder=True)
        path = paths.checked(request.locale, f"{folder}/" * bool(folder) + paths.from_name(file.name))
        return await self._saved(request, [(await desk.take(file, path))[0]])

    @command(group="files")
    async def files_write(self, request: Request, path: str, text: str) -> Reply:
        return await self._saved(request, [(await self._desk(request).write(path, text)).path])

    @command(group="files")
    async def files_edit(self, request: Request, path: str, old: str, new: str = "") -> Reply:
        return await self._saved(request, [(await self._desk(request).edit(path, old, new)).path])

    @command(group="files")
    async def files_run(self, request: Request, code: str, language: Literal["python", "shell"] = "python") -> Reply:
        run = await self._desk(request).run(code, language)
        saved = await self._saved(request, [draft.path for draft in run.made])
        files, notes = attached(request.locale, [File(draft.path, draft.content) for draft in run.made])
        lines = filter(None, [block(run.printed) if run.printed.strip() else "", run.problem, saved.text, *notes])
        text = "\n".join(lines) or self.say(request.locale, "silent")
        return Reply(text, records=(*run.records, *saved.records), files=files)

    @command(group="files")
    async def files_undo(self, request: Request, path: str) -> Reply:
        workspace = self._desk(request).workspace
        if (entry := await workspace.entry(path)).versions == 1:
            raise refusal(request.locale, "only_version", name=named(entry.path))
        await workspace.drop(entry)
        return Reply(self.say(request.locale, "undone", name=named(entry.path)))

    @command(group="files")
    async def files_delete(self, request: Request, path: str, only_earlier: bool = False) -> Reply:
        locale, workspace = request.locale, self._desk(request).workspace
        if not (path := paths.checked(locale, path, folder=True)) and not only_earlier:
            button = Button(self.say(locale, "delete_all"), "delete_all_files", dangerous=True)
            return Reply(self.say(locale, "sure"), buttons=(button,))
        count = await workspace.delete(path, only_earlier=only_earlier)
        if not (count or only_earlier):
            raise refusal(locale, "no_such_file", name=named(path))
        return Reply(self.say(locale, "tidied" if only_earlier else "deleted", count=count, name=named(path)))

    @action()
    async def delete_all_files(self, request: Request, argument: str) -> Reply:
        await self._desk(request).workspace.delete("")
        return Reply(self.say(request.locale, "deleted_all"))

    @command(group="files")
    async def files_link(self, request: Request, folder: str = "") -> Reply:
        locale, workspace, core = request.locale, self._desk(request).workspace, self.app.settings
        if not (core.public_url or self.app.gate.is_operator(request.person)):
            raise refusal(locale, "no_public_url")
        if not await workspace.entries(folder := paths.checked(locale, folder, folder=True)):
            raise refusal(locale, "no_such_folder")
        token, link = await self._links.make(request, folder, self._settings.link_minutes)
        site = str(core.public_url or f"http://localhost:{core.web_port}").rstrip("/")
        text = self.say(
            locale,
            "link",
            url=f"{site}/files/{token}",
            what=named(folder) if folder else self.say(locale, "all_files"),
            when=moment(locale, link.expires_at.astimezone(request.now.tzinfo)),
        )
        return Reply(text, buttons=(Button(self.say(locale, "revoke"), "revoke_files_link", str(link.id)),))

    @action()
    async def revoke_files_link(self, request: Request, argument: str) -> Reply:
        await self._links.revoke(request.person, int(argument))
        return Reply(self.say(request.locale, "revoked", count=1))

    @command(group="files")
    async def files_unlink(self, request: Request) -> Reply:
        count = await self._links.revoke(request.person)
        return Reply(self.say(request.locale, "revoked" if count else "no_links", count=count))

    def _line(self, request: Request, entry: Entry) -> str:
        details = [size(request.locale, entry.size), request.day(entry.written_at)]
        details += [self.say(request.locale, "versions", count=entry.versions)] * (entry.versions > 1)
        return f"- {named(entry.path)}{' 🔗' * bool(entry.record)} · {' · '.join(details)}"

    async def _saved(self, request: Request, written: Sequence[str]) -> Reply:
        """Says what became of each, of those that are still there."""
        entries = [entry for entry in await self._desk(request).workspace.entries() if entry.path in written]
        lines, locale = [], request.locale
        for entry in entries[:_MOST_LISTED]:
            parts = ["replaced" if entry.versions > 1 else "kept"] + ["tied"] * bool(entry.record)
            parts += ["unread_workbook"] * entry.is_unread_workbook
            lines.append(" ".join(self.say(locale, f"saved.{part}", name=named(entry.path)) for part in parts))
        return _about(entries, lines)


def _about(entries: Sequence[Entry], lines: Sequence[str]) -> Reply:
    return Reply("\n".join(lines), records=records_of(entries))
