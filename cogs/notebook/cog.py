"""The notebook cog, put together from its parts, and the orders that it takes in words."""

import re
from contextlib import suppress
from dataclasses import replace

from bot.answering.evidence import Evidence
from bot.answering.tools import NeedsApproval
from bot.cog import Held, claim
from bot.contracts import Portrait
from bot.turn import Earlier, Refusal, Reply, Request
from cogs.notebook import orders
from cogs.notebook.book import LONGEST_PAGE
from cogs.notebook.errands import Errands


class Notebook(Errands):
    """Implements Agenda and Skills."""

    holds = (
        Held(
            "entries",
            "SELECT kind, title, text, CASE WHEN kind = 'task' THEN state END AS state, written_at "
            "FROM notebook_entries JOIN derived ON derived.id = derived_id "
            "WHERE person_id = %(person)s AND channel_ids <@ %(scope)s::bigint[] ORDER BY derived_id",
        ),
    )

    @claim
    async def take_order(self, request: Request) -> Reply | None:
        """Before the router, as what is to be noted or researched may look to it like anything."""
        order = orders.read(request.text)
        if not (request.place.is_dm and request.text):
            is_meant = order and order.name in ("note", "task") and "?" not in request.text and not request.repeated
            return Reply(self.say(request.locale, "only_in_dms")) if is_meant else None
        reply = await self._obey(request, order) if order else None
        if reply is None:
            await self.listen(request)
        return reply

    async def _obey(self, request: Request, order: orders.Order) -> Reply | None:
        match order.name:
            case "note" | "skill" | "log" | "task" | "profile":
                return await self.keep(request, order.name, order.title, order.text)
            case "maybe_note" if not request.text.endswith("?"):
                route = await self.app.router.route(request.text)
                learned = await self.learn(request) if route and isinstance(route.cog, Portrait) else None
                return learned or await self.keep(request, "note", "", order.text)
            case "forwarded" if request.forwarded:
                return await self._offer_to_keep(request, order.title)
            case "read":
                with suppress(Refusal):  # "open the release notes page" may be about the server
                    return await self.notebook_read(request, order.title)
            case "delete":
                return await self.notebook_delete(request, order.title)
            case "read_log":
                return await self.open_page(request, "log")
            case "read_profile" if "profile" in await self.book.kinds(request):  # otherwise it is their facts alone
                return await self.open_page(request, "profile")
            case "complete":
                return await self.task_done(request, order.text)
            case "dismiss":
                return await self.task_dismiss(request, order.text)
            case "research" if await self._is_worldly(request, order.text):
                return await self.research(request, order.text)
            case "run" | "maybe_run":
                return await self.follow_skill(request)
        return None

    async def _offer_to_keep(self, request: Request, title: str) -> Reply:
        text = "\n".join(passage.text for passage in request.forwarded)
        if len(text) > LONGEST_PAGE:
            raise Refusal(self.say(request.locale, "refused.too_long", limit=LONGEST_PAGE))
        evidence = Evidence("", None)
        evidence.add_passages(request.forwarded, 2 * LONGEST_PAGE)
        arguments = {"kind": "note", "text": text, **({"title": title} if title else {})}
        needed = NeedsApproval((await self.app.tools.offered(request))["add_to_notebook"], arguments)
        # No model chose these words, so they owe nothing to the conversation so far.
        return await self.app.tools.ask_approval(replace(request, earlier=Earlier()), needed, evidence)

    async def _is_worldly(self, request: Request, subject: str) -> bool:
        """Not so of "look into what Ana said" or "research our pricing", which are for the archive."""
        if re.search(rf"(?i)\b(?:{'|'.join(self.say.everywhere('ours'))})\b", subject):
            return False
        if not await self.outside_tools(request):
            return False
        question = await self.app.reader.read(request)
        return not (question.authors or question.channels or question.unknown_channel or request.quoted)
