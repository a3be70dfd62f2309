"""What conversation memory offers."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from pydantic import Field

from bot.access.scope import Person, Place, Scope
from bot.app import App
from bot.cog import Cog, CogSettings, Held, action, after, before, command, intent, job, listener
from bot.contracts import Agenda, reply_with
from bot.language.markdown import escape, excerpt
from bot.language.orders import is_order
from bot.language.question import is_follow_up
from bot.language.terms import term_ids, words
from bot.messages import ChannelDeleted, Deleted, Said, retracted
from bot.models.meter import charging
from bot.models.providers import OverBudget
from bot.storage.people import OptedOut
from bot.storage.provenance import SourceGone
from bot.turn import Button, Earlier, Reply, Request
from cogs.conversation.checkpoints import STILL_TALKING, Checkpoints
from cogs.conversation.turns import Turns

_STILL_FOLLOWING = timedelta(hours=24)
_LOOKED_BACK = 12
_IN_HISTORY = 200


class ConversationSettings(CogSettings):
    retention_days: float = Field(30, ge=0, le=36500)


class Conversation(Cog):
    """Implements Recollection."""

    Settings = ConversationSettings
    tidies_up_when_off = True
    holds = (
        Held(
            "turns",
            "SELECT asked_at, question, CASE WHEN channel_ids <@ %(scope)s::bigint[] THEN answer END AS answer "
            "FROM turns JOIN derived ON derived.id = derived_id WHERE person_id = %(person)s ORDER BY derived_id",
        ),
        Held(
            "answers",
            "SELECT asked_at, text FROM turn_answers s JOIN derived ON derived.id = s.derived_id JOIN turns t "
            "ON t.derived_id = turn WHERE person_id = %(person)s AND channel_ids <@ %(scope)s::bigint[]",
        ),
        Held(
            "summaries",
            "SELECT text FROM turn_summaries s JOIN derived ON derived.id = s.derived_id JOIN turns t "
            "ON t.derived_id = last_turn WHERE person_id = %(person)s AND channel_ids <@ %(scope)s::bigint[]",
        ),
    )

    def __init__(self, app: App, name: str, settings: ConversationSettings) -> None:
        super().__init__(app, name, settings)
        self._turns, self._keeps = Turns(app, settings.retention_days), settings.retention_days > 0
        self._checkpoints = Checkpoints(app, self._turns)
        self._grown: dict[tuple[Person, Place], Request] = {}

    @before
    async def recall(self, request: Request) -> Request:
        if request.alone or not request.text:
            return request
        replied_to = await self._turns.replied_to(request) if request.follows else []
        # A reply to a person's message is about that message, whatever was asked before.
        turns = replied_to or ([] if request.quoted else await self._turns.latest(request, _LOOKED_BACK))
        follows = is_follow_up(request.text) or (bool(replied_to) and len(term_ids(request.text)) <= 2)
        pause = request.now - turns[-1].asked_at if turns else timedelta.max
        if pause > STILL_TALKING:
            await self._checkpoints.at_a_break(request)
        if not replied_to and pause > (_STILL_FOLLOWING if follows else STILL_TALKING):
            if not request.place.is_dm:
                return request
            turns = []  # which leaves the checkpoint
        subject = turns[-1].subject if turns and follows else ""
        return replace(request, earlier=await self._turns.recollection(request, turns, subject))

    @after
    async def remember(self, request: Request, reply: Reply) -> Reply:
        if request.alone or not (reply.answers and self._keeps):
            return reply
        try:
            record = await self._turns.add(request, reply)
        except (SourceGone, OptedOut):
            return reply
        self._grown[request.person, request.place] = request
        if await self._checkpoints.is_news(request):
            return replace(reply, text=f"{reply.text}\n{self.say(request.locale, 'compacted')}")
        if request.place.server_id is None:
            return reply
        # Always offered, so that its being there says nothing of what is hidden.
        name, in_public = "share" if request.place.private else "full_view", not request.place.private
        button = Button(self.say(request.locale, name), name, str(record), for_anyone=in_public, purpose="ask_again")
        return replace(reply, buttons=(*reply.buttons, button))

    @action(shown="privately")
    async def full_view(self, request: Request, argument: str) -> Reply:
        turn = await self._turns.question(request, int(argument))
        if turn is None:
            return Reply(self.say(request.locale, "forgotten"))
        earlier = Earlier(turn.subject.removesuffix(turn.question).strip(), continues=(turn.record,))
        request = replace(request, repeated=True, secondhand=turn.account_id != request.person.id)
        return await self.app.answer(replace(request, text=turn.question, earlier=earlier))

    @action(shown="publicly")
    async def share(self, request: Request, argument: str) -> Reply:
        """Answers afresh under the room's scope, from this one question: the earlier ones were asked in private."""
        turn = await self._turns.question(request, int(argument))
        if turn is None:
            return Reply(self.say(request.locale, "forgotten"))
        reply = await self.app.answer(replace(request, text=turn.question, repeated=True))
        asked = (await self.app.reader.read(replace(request, text=turn.question))).text
        heading = self.say(
            request.locale, "shared", name=escape(request.person.name), question=escape(excerpt(asked, "", 200))
        )
        return replace(reply, text=f"{heading}\n{reply.text}")

    @command()
    async def new(self, request: Request) -> Reply:
        await self._turns.close(request)
        await self._checkpoints.at_a_break(request)
        await self._checkpoints.is_news(request)  # this reply tells of it
        kept = request.place.is_dm and await self._turns.summary(request, [])
        reply = Reply(self.say(request.locale, "fresh_with_checkpoint" if kept else "fresh"))
        for agenda in self.app.declared.implementing(Agenda):
            if review := await agenda.review(request):
                reply = reply_with(reply, review)
        return reply

    @command()
    async def forget(self, request: Request, everywhere: bool = False) -> Reply:
        count = await self._turns.forget(request, everywhere=everywhere)
        return Reply(self.say(request.locale, "forgot_everywhere" if everywhere else "forgot_here", count=count))

    @intent(personal=True)
    async def start_afresh(self, request: Request) -> Reply:
        return await self.new(request)

    @intent(personal=True)
    async def forget_conversation(self, request: Request) -> Reply:
        if not is_order(request.text, self.say.everywhere("forgetting")):
            return Reply(self.say(request.locale, "how_to_forget"))
        everywhere = set(words(request.text)) & set(words(" ".join(self.say.everywhere("everywhere"))))
        return await self.forget(request, bool(everywhere))

    @listener
    async def question_gone(self, event: Deleted | Said) -> None:
        if ids := retracted(event):
            await self._turns.forget_requests(ids)

    @listener
    async def channel_gone(self, event: ChannelDeleted) -> None:
        await self._turns.forget_channel(event.channel_id)

    async def asked_in_public(self, scope: Scope, request_ids: Collection[int]) -> dict[int, str]:
        query = """
            SELECT request_id, question FROM turns
            WHERE request_id = ANY(%s::bigint[]) AND NOT private AND channel_id = ANY(%s::bigint[])
        """
        return dict(await self.app.db.rows(query, [list(request_ids), scope.sql]))

    async def asked_here(self, request: Request) -> list[str]:
        return [turn.question for turn in await self._turns.latest(request, _IN_HISTORY)]

    @job(seconds=1, every_shard=True)
    async def compact(self) -> None:
        while self._grown:
            _, request = self._grown.popitem()
            with suppress(SourceGone, OverBudget), charging(self.name, request.place.server_id, request.person.id):
                await self._checkpoints.at_the_budget(replace(request, scope=await request.rescope()))

    @job(seconds=10, every_shard=True)
    async def expire(self) -> None:
        await self._turns.expire()
