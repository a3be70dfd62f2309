"""Work that gets a conversation of its own with the chat model: following a skill, and research."""

import asyncio
from dataclasses import replace

from bot.access.scope import Person, Scope
from bot.answering.writer import Prompt
from bot.cog import command
from bot.contracts import Findings
from bot.files import prompt
from bot.language.locales import say
from bot.language.markdown import escape
from bot.language.question import Question
from bot.language.secrets import is_private
from bot.models.chat import Chat
from bot.models.meter import current_tab
from bot.models.providers import ModelFailed, OverBudget
from bot.turn import Manner, Refusal, Reply, Request, Usable
from cogs.notebook import orders
from cogs.notebook.assisting import Assisting
from cogs.notebook.pages import Page, key

_LONGEST_QUESTION = 1000
_SKILL_ROUNDS = 4


class Errands(Assisting):
    async def names_a_skill(self, request: Request) -> bool:
        return await self._skill_ordered(request) is not None

    async def follow_skill(self, request: Request) -> Reply | None:
        if (order := orders.read(request.text)) is None or not request.place.is_dm:
            return None
        if skill := await self._skill_ordered(request):
            return await self._follow(request, skill, order.text)
        # More words after its name may be a time to run it at. A schedule that outlives its skill says so.
        if order.name != "run" or any(key(order.title).startswith(key(s.title)) for s in await self._skills(request)):
            return None
        return Reply(self.say(request.locale, "no_such_skill"))

    @command()
    async def research(self, request: Request, question: str) -> Reply:
        """The side conversation is given the words, and no name, channel, page, file or earlier turn."""
        locale, chat = request.locale, self.app.chat(request.place)
        if not 0 < len(question.strip()) <= _LONGEST_QUESTION:
            raise Refusal(self.say(locale, "research.how_long", limit=_LONGEST_QUESTION))
        if is_private(question):
            raise Refusal(self.say(locale, "research.private"))
        person = Person(request.person.id, "")
        apart = Request(person, request.place, Scope(), _nothing, locale, request.now, question, draft=request.draft)
        if not (tools := await self.outside_tools(apart)) or chat is None:
            raise Refusal(self.say(locale, "research.no_model" if tools else "research.no_tools"))
        rounds = self.settings.research_rounds
        manner = Manner(prompt("research").format(rounds=rounds), rounds=rounds)
        asking = await self.app.writer.prompt(apart, Question(question, question), Findings(), (), (), manner, tools)
        reply, why = await self._write(chat, apart, asking, self.settings.research_seconds)
        if reply:
            return replace(reply, answers=question)
        heading, read = self.say(locale, f"stopped.{why}"), asking.evidence.passages[:3]
        if not read:
            return Reply(heading)
        quoted = await self.app.answerer.quote(apart, Question(question, question), Findings(), "quotes", 150, read)
        return replace(quoted, text=f"{heading} {quoted.text}")

    async def outside_tools(self, request: Request) -> dict[str, Usable]:
        """Those that read the public world: none that changes anything, or reaches the person's own accounts."""
        offered = (await self.app.tools.offered(request)).values()
        return {tool.name: tool for tool in offered if tool.outside and not (tool.changes or tool.dm_only)}

    async def _skill_ordered(self, request: Request) -> Page | None:
        if (order := orders.read(request.text)) is None or order.name not in ("run", "maybe_run"):
            return None
        return next((skill for skill in await self._skills(request) if skill.is_called(order.title)), None)

    async def _skills(self, request: Request) -> list[Page]:
        return [page for page in await self.book.pages(request) if page.kind == "skill"]

    async def _follow(self, request: Request, skill: Page, given: str) -> Reply:
        """Steps that the person wrote count as their words, but are not being said now, and so can change nothing."""
        app, locale, title = self.app, request.locale, escape(skill.title)
        if is_private(given):
            raise Refusal(say(locale, "withheld"))
        current_tab().personal = True
        await self.book.touch(skill.records)
        why = "no_model"
        if chat := app.chat(request.place):
            own = "\n".join([*(entry.text for entry in skill.entries if entry.is_own), given])
            following = replace(request, text=own, repeated=True)
            asking = await self._skill_prompt(request, following, skill, given)
            reply, why = await self._write(chat, following, asking)
            if reply:
                return replace(reply, answers=request.text)
        lines = [self.say(locale, f"stopped.{why}"), self.say(locale, "steps", title=title)]
        return Reply("\n".join([*lines, *map(escape, skill.text.splitlines())]), records=skill.records)

    async def _skill_prompt(self, request: Request, following: Request, skill: Page, given: str) -> Prompt:
        app = self.app
        question = await app.reader.read(replace(request, text=f"{skill.text}\n{given}"))
        question = replace(question, asked=prompt("skill").format(steps=skill.text, given=given or "nothing"))
        passages = [*request.forwarded, *(self.passage(request, entry, entry.text) for entry in skill.entries)]
        passages += [p for p in await self.index(request, question) if p.record not in skill.records]
        # Nobody is there to press a button when a schedule runs it.
        tools = {n: t for n, t in (await app.tools.offered(request)).items() if not (t.changes and request.alone)}
        manner = replace(await app.writer.manner(request), rounds=_SKILL_ROUNDS)
        findings = await app.memory.find(request.scope, question)
        return await app.writer.prompt(following, question, findings, (), passages, manner, tools)

    async def _write(
        self, chat: Chat, request: Request, asking: Prompt, seconds: float | None = None
    ) -> tuple[Reply | None, str]:
        """The model's reply, and the key under `stopped` in the locales that says why if there is none."""
        try:
            async with asyncio.timeout(seconds):
                reply, _ = await self.app.writer.write(chat, request, asking)
        except TimeoutError:
            return None, "too_slow"
        except ModelFailed as failure:
            return None, "budget" if isinstance(failure, OverBudget) else "failed"
        return reply, "nothing"


async def _nothing() -> Scope:
    return Scope()
