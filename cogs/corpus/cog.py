"""What the archive offers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from bot.access.scope import Place, Scope
from bot.access.server import MANAGE_CHANNELS, MANAGE_SERVER
from bot.app import App
from bot.checks import Check
from bot.cog import ChannelId, Cog, CogSettings, Held, RoleId, action, command, job, listener, tool
from bot.contracts import Endorser, Findings
from bot.language.locales import listing, say
from bot.language.markdown import escape
from bot.language.question import Question
from bot.messages import AccessChanged, Arrived, ChannelDeleted, Imported, Message, Said
from bot.options import Option, Roles
from bot.settings import Ids, Section, read
from bot.turn import Passage, Reply, Request
from cogs.corpus import health
from cogs.corpus.backlog import Backlog
from cogs.corpus.choices import Choices
from cogs.corpus.coverage import Coverage, coverage
from cogs.corpus.managing import Managing
from cogs.corpus.search import Search
from cogs.corpus.sweep import Sweep
from cogs.corpus.watch import Watch

TRUSTED_ROLES = Option[Roles]("trusted_roles", Roles, ())
_MOST_NAMED = 8
_MOST_LISTED = 100


class Indexed(Section):
    indexed_channel_ids: Ids = ()


class Corpus(Cog):
    """Implements Memory and Examinable."""

    holds = (
        Held(
            "messages",
            "SELECT id, server_id, channel_id, sent_at, text FROM messages "
            "WHERE author_id = %(account)s AND text <> '' ORDER BY id",
        ),
        Held("names", "SELECT DISTINCT name FROM names WHERE person_id = %(person)s"),
        Held("choices", "SELECT channel_id, archived FROM corpus_choices WHERE chosen_by = %(person)s"),
    )
    options = (TRUSTED_ROLES,)
    switchable = False

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._choices = Choices(app, read(Indexed).indexed_channel_ids)
        self._managing = Managing(app, self._choices, self.say)
        self._sweep = Sweep(app, self._choices)
        self._watch = Watch(app, self._choices, self._managing, self._sweep, self.say)
        self._search = Search(app.db, app.models)
        self._backlog = Backlog(app.db, app.models.embedder)

    # Asking

    @command(private=False)
    async def ask(self, request: Request, question: str, private: bool = False) -> Reply:
        return await self.app.answer(replace(request, text=question))

    @command()
    async def search(self, request: Request, words: str) -> Reply:
        question = await self.app.reader.read(replace(request, text=words))
        if question.namesakes:
            return self._which(request, question)
        findings = await self.find(request.scope, question)
        reply = await self.app.answerer.search(replace(request, text=words), question, findings, size=160)
        return reply or await self._nothing_found(request, question)

    @action()
    async def approve_tool(self, request: Request, argument: str) -> Reply:
        found = await self.app.tools.settle(request, int(argument), approved=True)
        findings = Findings(quotable=tuple(item for item in found if isinstance(item, Message)))
        passages = [item for item in found if isinstance(item, Passage)][:_MOST_NAMED]
        return await self.app.answerer.quote(request, Question("", ""), findings, "approval.done", passages=passages)

    @action()
    async def deny_tool(self, request: Request, argument: str) -> Reply:
        await self.app.tools.settle(request, int(argument), approved=False)
        return Reply(say(request.locale, "approval.denied"))

    @tool()
    async def search_messages(self, request: Request, query: str) -> Sequence[Message]:
        """Search the server's messages again, with other words."""
        return (await self.find(request.scope, await self.app.reader.read(replace(request, text=query[:500])))).messages

    async def answer(self, request: Request) -> Reply:
        question = await self.app.reader.read_in_context(request)
        if question.namesakes:
            return self._which(request, question)
        reply = await self.app.answerer.answer(request, question, await self.find(request.scope, question))
        return reply or replace(await self._nothing_found(request, question), unanswered=True)

    async def find(self, scope: Scope, question: Question, *, fast: bool = False) -> Findings:
        endorsed = set[int]().union(*[await cog.endorsed(scope) for cog in self.app.declared.implementing(Endorser)])

        @cache
        def trusted_in(server_id: int, channel_id: int) -> frozenset[int]:
            return frozenset(self.app.options.get(TRUSTED_ROLES, Place(server_id, channel_id, private=False)))

        def is_trusted(message: Message) -> bool:
            roles = trusted_in(message.server_id, message.channel_id)
            server = self.app.directory.servers.get(message.server_id) if roles and not message.forwarded else None
            held = server.members.roles_of(message.author_id) if server else ()
            return message.id in endorsed or not roles.isdisjoint(held)

        return await self._search.find(scope, question, is_trusted, fast=fast)

    def _which(self, request: Request, question: Question) -> Reply:
        people = sorted(
            f"{escape(person.name)} (`<@{person.id}>`)"
            if sum(other.name == person.name for other in question.namesakes) > 1
            else escape(person.name)
            for person in question.namesakes
        )
        name = escape(question.names[0])
        return Reply(self.say(request.locale, "which", name=name, people=self._some(request, people)))

    async def _nothing_found(self, request: Request, question: Question) -> Reply:
        """Made from the scope alone, so it reads the same whether or not a hidden channel has the answer."""
        searched = await coverage(self.app, question.within(request.scope), await self._choices.rules())
        searched = [channel for channel in searched if channel.since]
        if not searched:
            return self._nothing_archived(request)
        channels = [
            self.say(request.locale, "since", channel=c.name, date=request.day(c.since or request.now))
            for c in searched
        ]
        lines = [self.say(request.locale, "nothing_found", channels=self._some(request, channels))]
        if any(not channel.complete for channel in searched):
            lines.append(self.say(request.locale, "still_reading"))
        return Reply(" ".join(lines))

    def _nothing_archived(self, request: Request) -> Reply:
        if self.app.platform is None:
            return Reply(self.say(request.locale, "nothing_imported"))
        settled = self.app.directory.settled(request.place)
        return Reply(self.say(request.locale, "nothing_archived" if settled else "not_settled"))

    def _some(self, request: Request, items: list[str]) -> str:
        more = [self.say(request.locale, "more", count=len(items) - _MOST_NAMED)] * (len(items) > _MOST_NAMED)
        return listing(request.locale, items[:_MOST_NAMED] + more)

    # Choosing what is archived

    @command()
    async def channels(self, request: Request) -> Reply:
        found = await coverage(self.app, request.scope, await self._choices.rules())
        if not found:
            return self._nothing_archived(request)
        lines = [self._line(request, channel) for channel in found[:_MOST_LISTED]]
        if len(found) > _MOST_LISTED:
            lines.append(f"- {self.say(request.locale, 'more', count=len(found) - _MOST_LISTED)}")
        return Reply("\n".join([self.say(request.locale, "channels"), *lines]))

    def _line(self, request: Request, channel: Coverage) -> str:
        state = "kept" if not channel.growing else "complete" if channel.complete else "reading"
        date = request.day(channel.read_back_to or channel.since or request.now)
        count = self.say(request.locale, "messages", count=channel.messages)
        return f"- {channel.name}: {count}, {self.say(request.locale, f'coverage.{state}', date=date)}"

    @command(permission=MANAGE_CHANNELS, per_channel=True)
    async def index(
        self, request: Request, channel: ChannelId | None = None, private_threads: bool | None = None
    ) -> Reply:
        return await self._managing.index(request, channel or request.place.channel_id, private_threads=private_threads)

    @command(permission=MANAGE_CHANNELS, per_channel=True)
    async def unindex(self, request: Request, channel: ChannelId | None = None) -> Reply:
        return await self._managing.confirm_unindex(request, channel or request.place.channel_id)

    @action()
    async def delete_archive(self, request: Request, argument: str) -> Reply:
        return await self._managing.unindex(request, int(argument))

    @action()
    async def keep_archive(self, request: Request, argument: str) -> Reply:
        return Reply(self.say(request.locale, "kept"))

    @command(permission=MANAGE_SERVER)
    async def trust(self, request: Request, role: RoleId, trusted: bool = True) -> Reply:
        server = self.app.directory.servers.get(request.place.server_id or 0)
        if not (server and role in server.roles):
            return Reply(self.say(request.locale, "not_a_manager"))
        others = [other for other in self.app.options.of(TRUSTED_ROLES, server.id) if other != role]
        await self.app.options.set(TRUSTED_ROLES, (*others, *[role] * trusted), request.person, server.id)
        name = escape(server.role_names[role])
        return Reply(self.say(request.locale, "trusted" if trusted else "untrusted", role=name))

    async def checks(self, locale: str, admin: Request | None) -> list[Check]:
        return await health.checks(self.app, await self._choices.rules(), self.say, locale, admin)

    # Keeping it current

    @listener
    async def capture(self, event: Arrived) -> None:
        await self._store(event.messages, edited=False)

    @listener
    async def correct(self, event: Said) -> None:
        if event.edited:
            self._sweep.overtaken(event.message.id)
            await self._store([event.message], edited=True)

    async def _store(self, messages: Sequence[Message], *, edited: bool) -> None:
        archive = self.app.archive
        async with self._choices.holding(*{message.channel_id for message in messages}) as growing:
            if growing:
                await archive.put_channels(filter(None, map(self.app.directory.channel, growing)), live=True)
                await archive.store([message for message in messages if message.channel_id in growing], current=edited)
            elif edited:
                await archive.store(messages, current=True, grow=False)

    @listener
    async def access_changed(self, event: AccessChanged) -> None:
        self._watch.notice(event)

    @listener
    async def imported(self, event: Imported) -> None:
        query = "INSERT INTO corpus_unchecked SELECT * FROM unnest(%s::bigint[], %s::bigint[]) ON CONFLICT DO NOTHING"
        await self.app.db.run(query, [[c.id for c in event.channels], [c.server_id for c in event.channels]])

    @listener
    async def channel_deleted(self, event: ChannelDeleted) -> None:
        self._watch.forget(event.channel_id)
        await self.app.db.run("DELETE FROM corpus_choices WHERE channel_id = %s", [event.channel_id])

    @job(seconds=0.25, every_shard=True)
    async def watch(self) -> None:
        await self._watch.catch_up()

    @job(seconds=0.25, every_shard=True)
    async def backfill(self) -> None:
        await self._sweep.drain(self._sweep.backfills)

    @job(seconds=0.25, every_shard=True)
    async def recheck(self) -> None:
        await self._sweep.drain(self._sweep.rechecks)

    @job(seconds=10, every_shard=True)
    async def try_again(self) -> None:
        self._watch.try_again()

    @job(seconds=86_400, every_shard=True)
    async def recheck_everything(self) -> None:
        """Discord may lose an event without saying so."""
        self._watch.start_over()

    @job(seconds=1)
    async def finish_clearing(self) -> None:
        await self._choices.finish_clearing()

    @job(seconds=0.5)
    async def embed(self) -> None:
        await self.embed_backlog(lambda count: None)

    async def embed_backlog(self, progress: Callable[[int], object]) -> None:
        await self._backlog.embed(progress)
