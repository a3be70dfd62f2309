"""Has the last reply in a channel written again."""

from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime, timedelta

from bot.access.server import MANAGE_MESSAGES
from bot.app import App
from bot.cog import after, command, context, job, listener
from bot.contracts import Gone, Hidden, Unavailable
from bot.language.question import Question
from bot.messages import Deleted, Erased, Said, retracted
from bot.turn import Earlier, Passage, Refusal, Reply, Request
from cogs.companion.chatting import Chatting
from cogs.companion.choices import CompanionSettings

_KEPT = timedelta(hours=1)
_had_files = ContextVar("had_files", default=False)  # the question in hand


class Retrying(Chatting):
    def __init__(self, app: App, name: str, settings: CompanionSettings) -> None:
        super().__init__(app, name, settings)
        self._last: dict[int, Request] = {}  # by channel

    @context
    async def note_the_files(self, request: Request, question: Question) -> list[Passage]:
        _had_files.set(bool(request.attachments))
        return []

    @after
    async def note_the_question(self, request: Request, reply: Reply) -> Reply:
        if reply.answers and not (request.place.private or request.repeated):
            if _had_files.get() and not request.attachments:  # a command gave them, so a new answer would lack them
                self._last.pop(request.place.channel_id, None)
            else:
                bare = replace(request, text=reply.answers, earlier=Earlier(), draft=lambda draft: None)
                self._last[request.place.channel_id] = replace(bare, repeated=True)
        return reply

    @command()
    async def retry(self, request: Request) -> Reply:
        app, locale, here = self.app, request.locale, request.place.channel_id
        asked, server = self._last.get(here), app.directory.server_of(here)
        if not (asked and server and app.platform):
            raise Refusal(self.say(locale, "retry.nothing"))
        if asked.person.id != request.person.id and not server.can(request.person.id, MANAGE_MESSAGES, here):
            raise Refusal(self.say(locale, "retry.not_yours"))
        if not app.chat(request.place):
            raise Refusal(self.say(locale, "retry.no_model"))
        again = replace(asked, scope=await asked.rescope(), now=datetime.now(asked.now.tzinfo))
        reply = await app.respond(again, self._answer)
        if not (reply.answers and reply.written) or self._last.get(here) is not asked:
            raise Refusal(self.say(locale, "retry.failed"))
        try:
            await app.platform.deliver(again, reply, str(request.id))
        except (Hidden, Gone, Unavailable):
            raise Refusal(self.say(locale, "retry.unsent")) from None
        return Reply(self.say(locale, "retry.done"))

    @listener
    async def question_gone(self, event: Deleted | Said) -> None:
        if ids := retracted(event):
            self._last = {id_: asked for id_, asked in self._last.items() if asked.id not in ids}

    @listener
    async def asker_gone(self, event: Erased) -> None:
        self._last = {id_: asked for id_, asked in self._last.items() if asked.person.id != event.account_id}

    @job(seconds=60, every_shard=True)
    async def forget_questions(self) -> None:
        oldest = datetime.now(self.app.settings.answer_timezone) - _KEPT
        self._last = {id_: asked for id_, asked in self._last.items() if asked.now > oldest}

    async def _answer(self, request: Request) -> Reply:
        return await self.greet(request) or await self.app.answer(request)
