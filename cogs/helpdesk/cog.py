"""What a help forum offers."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.access.scope import Person, Place, Scope
from bot.access.server import MANAGE_MESSAGES, MANAGE_THREADS, Server
from bot.answering.citations import Citations
from bot.app import App
from bot.cog import ChannelId, Cog, CogSettings, action, command, job, listener
from bot.contracts import Community, Gone, Hidden, Platform, Unavailable
from bot.language.locales import locale_of, nearest
from bot.language.markdown import escape, quoted_line
from bot.language.secrets import must_be_withheld
from bot.messages import Kind, Message, Said, first_id_at, time_of
from bot.models.meter import charging
from bot.options import Located
from bot.storage.archive import COLUMNS, message_from
from bot.turn import Button, Refusal, Reply, Request
from cogs.helpdesk.matching import alike
from cogs.helpdesk.posts import SOLVED_TAG, Posts, Solved, question_of

_TOO_LATE = timedelta(hours=1)  # for suggestions
_MOST_LISTED = 25
_MOST_DAYS = 3650


class Helpdesk(Cog):
    """Implements Endorser."""

    holds = ()
    options = (SOLVED_TAG,)
    on_by_default = False

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._posts = Posts(app, self.say)

    def is_on(self, where: Located) -> bool:
        """Nobody can type in a forum itself, so commands work throughout a server that has a help forum."""
        server = self.app.directory.servers.get(where.server_id or 0)
        return super().is_on(where) or (isinstance(where, Place) and bool(server and self._forums(server)))

    async def endorsed(self, scope: Scope) -> Collection[int]:
        return (await self._posts.solutions(scope)).values()

    # Solutions

    @command(on_message=True)
    async def mark_solution(self, request: Request) -> Reply:
        (server, forum_id), locale, post_id = self._own_post(request), request.locale, request.place.channel_id
        if any(message_id == post_id for _, message_id in request.quoted):
            return Reply(self.say(locale, "is_the_question"))
        held = await self.app.archive.messages(request.scope, [message_id for _, message_id in request.quoted])
        if not held:
            return Reply(self.say(locale, "not_archived"))
        if await self._posts.mark(held[0]):
            await self._announce(server, post_id, self.say(nearest(server.locale), "solved", link=held[0].url))
        outcome = await self._tag(server, forum_id, post_id, solved=True)
        undo = Button(self.say(locale, "undo"), "unmark_solution", str(held[0].id))
        return Reply(f"{self.say(locale, 'marked')} {self.say(locale, f'tagging.{outcome}')}", buttons=(undo,))

    @action()
    async def unmark_solution(self, request: Request, argument: str) -> Reply:
        (server, forum_id), locale, post_id = self._own_post(request), request.locale, request.place.channel_id
        if not await self._posts.unmark(post_id, int(argument)):
            return Reply(self.say(locale, "not_the_solution"))
        await self._announce(server, post_id, self.say(nearest(server.locale), "reopened"))
        outcome = await self._tag(server, forum_id, post_id, solved=False)
        is_tagged = self._posts.solved_tag(server, forum_id) in server.life.applied_tags.get(post_id, ())
        return Reply(self.say(locale, "unmarked_but_tagged" if is_tagged and outcome != "done" else "unmarked"))

    def _own_post(self, request: Request) -> tuple[Server, int]:
        """The server and the forum, if the request comes from a help post that is theirs to settle."""
        post_id, person_id = request.place.channel_id, request.person.id
        server = self.app.directory.server_of(post_id)
        forum_id = (server and server.channels[post_id].parent_id) or 0
        if server is None or forum_id not in self._forums(server):
            raise Refusal(self.say(request.locale, "not_a_help_post"))
        if person_id != server.life.thread_owners.get(post_id) and not _is_staff(server, person_id, forum_id):
            raise Refusal(self.say(request.locale, "not_yours"))
        return server, forum_id

    async def _announce(self, server: Server, post_id: int, text: str) -> None:
        """This also wakes a post that Discord has archived, whose tags could not be changed."""
        if self.app.platform and self._may_post(server, post_id):
            with suppress(Hidden, Gone, Unavailable):
                await self.app.platform.post(post_id, text)

    async def _tag(self, server: Server, forum_id: int, post_id: int, *, solved: bool) -> str:
        """Puts the solved tag on or takes it off. Returns a key under `tagging` in the locales."""
        if (tag_id := self._posts.solved_tag(server, forum_id)) is None:
            return "no_tag"
        if not (isinstance(self.app.platform, Community) and server.can(server.bot_id, MANAGE_THREADS, forum_id)):
            return "no_permission"
        try:
            await (self.app.platform.add_tag if solved else self.app.platform.remove_tag)(post_id, tag_id)
        except (Hidden, Gone, Unavailable):
            return "failed"
        return "done"

    # Waiting posts

    @command(permission=MANAGE_MESSAGES, per_channel=True)
    async def unanswered(
        self, request: Request, forum: ChannelId | None = None, days: int = 30, replied: bool = False
    ) -> Reply:
        locale, server = request.locale, self.app.directory.servers.get(request.place.server_id or 0)
        forums = self._staffed(request, server, forum) if server else []
        if not (server and forums):
            return Reply(self.say(locale, "not_staff"))
        if not 1 <= days <= _MOST_DAYS:
            return Reply(self.say(locale, "days_range", most=_MOST_DAYS))
        _, unsolved = await self._posts.sorted_out(server, request.scope, forums)
        since = first_id_at(request.now - timedelta(days))
        waiting = await self._posts.waiting(server, unsolved, since, replied=replied)
        lines = [self.say(locale, "waiting" if waiting else "none_waiting", count=days)]
        for post_id, title in waiting[:_MOST_LISTED]:
            link = f"https://discord.com/channels/{server.id}/{post_id}"
            lines.append(f"- {request.day(time_of(post_id))}: **{escape(title)}** <{link}>")
        if len(waiting) > _MOST_LISTED:
            lines.append(self.say(locale, "more", count=len(waiting) - _MOST_LISTED))
        archived = await self.app.archive.channels(request.scope.narrowed(set(forums)))
        lines += [self.say(locale, "forum_not_archived", forum=f"<#{id_}>") for id_ in forums if id_ not in archived]
        return Reply("\n".join(lines))

    def _staffed(self, request: Request, server: Server, forum: int | None) -> list[int]:
        """The help forums, or the one that they named, in which they are staff."""
        readable = [id_ for id_ in self._forums(server) if forum in (None, id_) and id_ in request.scope]
        return [id_ for id_ in readable if _is_staff(server, request.person.id, id_)]

    # New posts

    @listener
    async def notice_post(self, event: Said) -> None:
        """The archive has had its turn by now, as cogs listen in the order of their names."""
        message = event.message
        if message.id == message.channel_id and not (event.edited or message.by_program):
            query = (
                "INSERT INTO helpdesk_posts SELECT id FROM messages WHERE id = %s FOR KEY SHARE ON CONFLICT DO NOTHING"
            )
            await self.app.db.run(query, [message.id])

    @job(seconds=1, every_shard=True)
    async def suggest(self) -> None:
        claim = f"""
            WITH claimed AS (
                UPDATE helpdesk_posts SET due_at = now() + interval '30s' WHERE id = (
                    SELECT id FROM helpdesk_posts JOIN messages USING (id)
                    WHERE due_at <= now() AND {self.app.directory.shards.sql("server_id")} ORDER BY due_at LIMIT 1
                ) RETURNING id
            ) SELECT {COLUMNS} FROM claimed JOIN messages USING (id)
        """
        while self.app.platform and self.app.directory.current and (rows := await self.app.db.rows(claim)):
            opening = message_from(rows[0])
            if datetime.now(UTC) - opening.sent_at < _TOO_LATE:
                if not self.app.directory.settled(Place(opening.server_id, opening.channel_id, private=False)):
                    continue
                with suppress(Hidden, Gone), charging(self.name, opening.server_id, opening.author_id):
                    await self._suggest(self.app.platform, opening)
            await self.app.db.run("UPDATE helpdesk_posts SET due_at = NULL WHERE id = %s", [opening.id])

    async def _suggest(self, platform: Platform, opening: Message) -> None:
        if (server := self.app.directory.server_of(opening.id)) is None:
            return
        post, forums = server.channels[opening.id], self._forums(server)
        question = question_of(post.name, opening.text)
        if post.parent_id not in forums or not self._may_post(server, post.id) or must_be_withheld(question):
            return
        author, place = Person(opening.author_id, opening.author), Place(server.id, post.id, private=False)
        request = await self.app.unprompted(author, place, locale_of(question, nearest(server.locale)))
        for _ in range(2):  # a source may change while it is matched
            solved, _unsolved = await self._posts.sorted_out(server, await request.rescope(), forums)
            solved = Scope(solved.channels - {post.id})
            if not (solved.channels and (found := await alike(self.app, self._posts, server, solved, question))):
                return
            if await self.app.may_show(request, reply := await self._suggestions(request, found)):
                await platform.deliver(replace(request, id=opening.id), reply, f"h{opening.id}")
                return

    async def _suggestions(self, request: Request, found: list[Solved]) -> Reply:
        cite, lines = Citations(), [self.say(request.locale, "suggestions", count=len(found))]
        for post in found:
            lines.append(f"- **{escape(post.title)}** {cite(post.opening) if post.opening else ''}".rstrip())
            if post.solution:
                [text] = await self.app.reader.with_channel_names(request.scope, [post.solution.text])
                answer = quoted_line(text, post.title, 200)
                lines.append(self.say(request.locale, "solution", answer=answer, link=cite(post.solution)))
        return cite.reply(lines)

    def _forums(self, server: Server) -> list[int]:
        forums = (id_ for id_ in server.gates if server.channels[id_].kind is Kind.FORUM)
        return [id_ for id_ in forums if self.app.options.get(self.switch, Place(server.id, id_, private=False))]

    def _may_post(self, server: Server, post_id: int) -> bool:
        blocked = self.app.gate.is_blocked(Place(server.id, post_id, private=False))
        return not blocked and server.can_post(server.bot_id, post_id)


def _is_staff(server: Server, person_id: int, forum_id: int) -> bool:
    return any(server.can(person_id, permission, forum_id) for permission in (MANAGE_MESSAGES, MANAGE_THREADS))
