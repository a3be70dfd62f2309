"""Tokens for the MCP server. Each stands for one account, and only its hash is kept."""

import re
import secrets
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from bot.access.scope import Person
from bot.app import App

TOKEN = re.compile(r"earshot_[0-9a-f]{64}")
MOST_TOKENS = 5


@dataclass(frozen=True)
class Issued:
    id: int
    account_id: int
    ending: str
    expires_at: datetime
    used_at: datetime | None


class Tokens:
    def __init__(self, app: App, days: float) -> None:
        self._app, self._db, self._days = app, app.db, days

    async def issue(self, person: Person, locale: str) -> str | None:
        """None if they have too many."""
        token, person_id = f"earshot_{secrets.token_hex(32)}", await self._app.archive.people.id_of(person)
        async with self._db.transaction():
            await self._app.archive.people.lock(person_id)
            if len(await self.issued(person.id)) >= MOST_TOKENS:
                return None
            await self._db.run(
                "INSERT INTO mcp_tokens (person_id, digest, ending, locale, expires_at) "
                "VALUES (%s, %s, %s, %s, now() + %s * interval '1 day')",
                [person_id, _digest(token), token[-4:], locale, self._days],
            )
        return token

    async def holder(self, token: str) -> tuple[int, str] | None:
        """The account and its locale, if the token is good now."""
        query = """
            UPDATE mcp_tokens t SET used_at = now() FROM accounts a
            WHERE a.person_id = t.person_id AND digest = %s AND expires_at > now() RETURNING a.id, locale
        """
        return next(iter(await self._db.rows(query, [_digest(token)])), None) if TOKEN.fullmatch(token) else None

    async def issued(self, account_id: int | None = None) -> list[Issued]:
        """One account's, or everyone's."""
        query = """
            SELECT t.id, a.id, ending, expires_at, used_at FROM mcp_tokens t JOIN accounts a USING (person_id)
            WHERE a.id = coalesce(%s::bigint, a.id) AND expires_at > now() ORDER BY t.id
        """
        return [Issued(*row) for row in await self._db.rows(query, [account_id])]

    async def revoke(self, ids: list[int]) -> int:
        return await self._db.run("DELETE FROM mcp_tokens WHERE id = ANY(%s::bigint[])", [ids])

    async def revoke_in(self, text: str) -> bool:
        """Whether the text gave away a token that was good."""
        digests = list(map(_digest, TOKEN.findall(text)))
        return bool(digests and await self._db.run("DELETE FROM mcp_tokens WHERE digest = ANY(%s)", [digests]))

    async def expire(self) -> None:
        await self._db.run("DELETE FROM mcp_tokens WHERE expires_at <= now()")


def _digest(token: str) -> bytes:
    return sha256(token.encode()).digest()
