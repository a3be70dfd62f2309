"""Decides what is traced, and sees that each trace is deleted in its turn."""

import re
import secrets
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import Field

from bot.app import App
from bot.cog import Cog, CogSettings, Held, after, job, listener
from bot.errors import Problem
from bot.language.markdown import escape
from bot.messages import ChannelDeleted, Deleted, Said, digest, retracted
from bot.models.meter import current_tab
from bot.settings import read
from bot.storage.people import OptedOut
from bot.storage.provenance import SourceGone
from bot.turn import Reply, Request
from cogs.tracing.langfuse import Account, Langfuse, Trace

_DELETION = "trace"
_AT_ONCE = 50
_SECONDS_TO_INGEST = 900  # Langfuse takes a trace in by a queue, so an early deletion may miss it


class TracingSettings(CogSettings):
    enabled: bool = False
    retention_days: float = Field(30, gt=0, le=36500)


class Tracing(Cog):
    Settings = TracingSettings
    holds = (
        Held("traces", "SELECT at, request_id FROM traces WHERE person_id = %(person)s"),
        Held("notice", "SELECT true AS told FROM trace_notices WHERE person_id = %(person)s"),
    )
    switchable = False
    tidies_up_when_off = True

    def __init__(self, app: App, name: str, settings: TracingSettings) -> None:
        super().__init__(app, name, settings)
        account, self._days = read(Account, "langfuse_"), settings.retention_days
        if settings.enabled and not account.is_complete:
            raise Problem(
                "Tracing needs LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY. Set all three."
            )
        self._langfuse = Langfuse(account, app.seal) if account.is_complete else None
        self._unsent: dict[int, Trace] = {}  # by record

    def recipients(self, locale: str) -> list[str]:
        return [self.say(locale, "recipient", host=self._langfuse.host, days=self._days)] if self._langfuse else []

    @after
    async def trace(self, request: Request, reply: Reply) -> Reply:
        """Only notes it down: a job talks to Langfuse."""
        app, tab, trace_id = self.app, current_tab(), secrets.token_hex(16)
        if not (reply.answers and self._langfuse) or tab.personal:
            return reply
        try:
            person_id = await app.archive.people.id_of(request.person)
            async with app.db.transaction():
                if await app.db.value("SELECT true FROM deleted_messages WHERE id = %s", [request.id]):
                    return reply
                record = await app.provenance.derive(reply.sources, (*reply.records, *reply.continues))
                row = [record, person_id, request.id, request.place.channel_id]
                await app.db.run("INSERT INTO traces VALUES (%s, %s, %s, %s)", row)
                await app.provenance.after(record, _DELETION, {"trace": trace_id, "at": time.time()})
                is_first = await app.db.run("INSERT INTO trace_notices VALUES (%s) ON CONFLICT DO NOTHING", [person_id])
        except (OptedOut, SourceGone):
            return reply
        references = {"cited": [m.url for m in reply.citations], "shown": [m.url for m in reply.sources[:100]]}
        who = self._pseudonym(person_id)
        trace = Trace(trace_id, who, reply.answers, _answer(request, reply), references, replace(tab))
        self._unsent[record] = trace
        notice = self.say(request.locale, "notice", host=escape(self._langfuse.host), days=self._days)
        return replace(reply, text=f"{reply.text}\n{notice}") if is_first else reply

    @listener
    async def question_gone(self, event: Deleted | Said) -> None:
        if self._langfuse and (ids := list(retracted(event))):
            await self.app.db.run("DELETE FROM traces WHERE request_id = ANY(%s::bigint[])", [ids])

    @listener
    async def channel_gone(self, event: ChannelDeleted) -> None:
        await self.app.db.run("DELETE FROM traces WHERE channel_id = %s", [event.channel_id])

    @job(seconds=0.5, every_shard=True)
    async def send(self) -> None:
        unsent, self._unsent = self._unsent, {}
        if self._langfuse and unsent:
            query = "SELECT derived_id FROM traces WHERE derived_id = ANY(%s::bigint[])"
            await self._langfuse.send([unsent[record] for record in await self.app.db.column(query, [list(unsent)])])

    @job(seconds=1)
    async def delete(self) -> None:
        if self._langfuse:
            await self.app.provenance.clean_up_together(_DELETION, self._delete, _AT_ONCE)

    @job(seconds=10, every_shard=True)
    async def expire(self) -> None:
        """Langfuse limits deletions by the request, so those that are due within a day go with one that is due now."""
        if self._langfuse:
            older, db = "at < now() - %s * interval '1 day'", self.app.db
            days = [max(self._days - 1, self._days / 2), self._days]
            await db.run(f"DELETE FROM traces WHERE {older} AND EXISTS (SELECT FROM traces WHERE {older})", days)
            for cutoff in self.app.retention.cutoffs(await db.column("SELECT DISTINCT channel_id FROM traces")).items():
                await db.run("DELETE FROM traces WHERE channel_id = %s AND request_id < %s", cutoff)

    @job(seconds=3600)
    async def delete_strays(self) -> None:
        """Those made after the backup that was then restored, of which the database knows nothing."""
        overdue = datetime.now(UTC) - timedelta(days=self._days + 1)
        if self._langfuse and (ids := await self._langfuse.older_than(overdue)):
            await self._langfuse.delete(ids[:_AT_ONCE])

    def _pseudonym(self, person_id: int) -> str:
        """Keyed, so that nobody at Langfuse can work out whose it is."""
        keyed = f"{self.app.seal.key_for(_DELETION).hex()} {person_id}"
        return f"{digest(keyed) % 2**64:016x}"

    async def _delete(self, references: list[dict[str, Any]]) -> None:
        assert self._langfuse
        await self._langfuse.delete([reference["trace"] for reference in references])
        for reference in references:
            if (wait := reference["at"] + _SECONDS_TO_INGEST - time.time()) > 0:
                await self.app.provenance.after(None, _DELETION, reference, delay=wait + 1)


def _answer(request: Request, reply: Reply) -> str | None:
    """Only the model's own words: what code puts together holds the evidence's."""
    if not reply.written:
        return None
    text = "\n".join(line for line in reply.text.splitlines() if not line.startswith("-# "))
    return re.sub(re.escape(request.calling), "[name]", text) if request.calling else text
