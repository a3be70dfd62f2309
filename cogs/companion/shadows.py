"""What ambient mode would have done, kept for a week for the moderators."""

import re

from bot.access.scope import Scope
from bot.app import App
from bot.language.locales import Texts
from bot.language.markdown import excerpt
from bot.messages import link_to, storable, time_of
from bot.turn import Reply, Request
from cogs.companion.joining import Move

DAYS = 7
_MOST_SHOWN = 10
_READABLE = "companion_shadows JOIN derived ON id = derived_id WHERE channel_ids <@ %s::bigint[]"


class Shadows:
    def __init__(self, app: App, say: Texts) -> None:
        self._app, self._db, self._say = app, app.db, say

    async def keep(self, request: Request, move: Move, tokens: int, dollars: float) -> None:
        """Raises SourceGone."""
        text = {"reply": storable(move.reply.text), "silence": ""}.get(move.action, move.choice)
        async with self._db.transaction():
            record = await self._app.provenance.derive(move.reply.sources, move.reply.records)
            row = [record, request.place.channel_id, request.id, move.action, text, tokens, dollars]
            await self._db.run("INSERT INTO companion_shadows VALUES (%s, %s, %s, %s, %s, %s, %s)", row)

    async def review(self, request: Request, rooms: Scope) -> Reply:
        locale, arguments = request.locale, [request.scope.sql, rooms.sql]
        here = f"{_READABLE} AND channel_id = ANY(%s::bigint[])"
        [(looks, silences, tokens, dollars)] = await self._db.rows(
            f"SELECT count(*), count(*) FILTER (WHERE action = 'silence'), sum(tokens), sum(dollars) FROM {here}",
            arguments,
        )
        if not looks:
            return Reply(self._say(locale, "shadow.none"))
        moves = await self._db.rows(
            f"SELECT id, channel_id, message_id, action, text, dollars FROM {here} AND action <> 'silence' "
            f"ORDER BY id DESC LIMIT {_MOST_SHOWN}",
            arguments,
        )
        totals = {"count": looks, "silences": silences, "tokens": tokens, "dollars": f"{dollars:.4f}"}
        lines = [self._say(locale, "shadow.heading", days=DAYS, **totals)]
        for _, channel_id, message_id, action, text, cost in moves:
            link = link_to(request.place.server_id, channel_id, message_id)
            what = self._say(locale, f"shadow.{action}", choice=text)
            lines.append(f"- {request.day(time_of(message_id))}, <{link}>: {what} (${cost:.4f})")
            if action == "reply":  # already checked as an answer is, and on one line so that it stays a quote
                lines.append(f"  > {excerpt(' '.join(re.sub('`{3}', '`', text).split()), '', 1000)}")
        return Reply("\n".join(lines), records=tuple(record for record, *_ in moves))

    async def expire(self) -> None:
        old = f"SELECT derived_id FROM companion_shadows WHERE made_at < now() - interval '{DAYS} days'"
        await self._db.run(f"DELETE FROM derived WHERE id IN ({old})")
