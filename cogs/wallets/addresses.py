"""Which wallets a request means: those typed in it, else saved or given earlier. Nobody else's text is looked at."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from bot.access.scope import Person
from bot.app import App
from bot.contracts import Profile
from bot.finance.addresses import bitcoin_address, ethereum_address
from bot.language.locales import Texts
from bot.language.secrets import WALLET
from bot.language.terms import fold
from bot.storage.people import OptedOut
from bot.turn import Refusal, Request

say = Texts("cogs.wallets")

MOST_TYPED = 5
_KEPT = "interval '1 hour'"


@dataclass(frozen=True)
class Chosen:
    addresses: list[str]
    named: bool  # they may be shown here


def valid(typed: str) -> str | None:
    """As this cog keeps it."""
    return typed.lower() if ethereum_address(typed) else bitcoin_address(typed)


def typed_in(text: str) -> list[str | None]:
    return list(dict.fromkeys(map(valid, re.findall(WALLET, text))))


def says(key: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{'|'.join(say.everywhere(f'words.{key}'))})\b", fold(text)))


class Addresses:
    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db

    async def meant_by(self, request: Request) -> Chosen:
        """Raises Refusal."""
        locale, in_dm = request.locale, request.place.is_dm
        if typed := typed_in(request.text):
            if None in typed or len(typed) > MOST_TYPED:
                raise Refusal(say(locale, "invalid" if None in typed else "too_many", count=MOST_TYPED))
            await self.note(request)
            return Chosen(list(filter(None, typed)), named=True)
        if re.search(r"\b0x\w|\w\.eth\b", request.text):
            raise Refusal(say(locale, "not_whole"))
        is_theirs = not request.text or says("mine", request.text)
        points_at_another = re.search(r"<@!?\d+>", request.text) or request.forwarded
        if not is_theirs and (points_at_another or (request.quoted and not request.follows)):
            raise Refusal(say(locale, "not_theirs"))
        saved, earlier = await self.saved(request.person), await self._earlier(request)
        if addresses := (saved or earlier) if is_theirs else (earlier or saved):
            return Chosen(addresses, named=in_dm)
        raise Refusal(say(locale, "which"))

    async def saved(self, person: Person) -> list[str]:
        return [
            address.lower() if kind == "ethereum" else address
            for profile in self._app.declared.implementing(Profile)
            for kind in ("ethereum", "bitcoin")
            for address in await profile.saved(person, kind)
        ]

    async def note(self, request: Request) -> None:
        """Keeps those typed, in place of any that they gave here before."""
        if request.alone or not (typed := list(filter(None, typed_in(request.text)))[:MOST_TYPED]):
            return
        with suppress(OptedOut):
            where = [
                await self._app.archive.people.id_of(request.person),
                request.place.channel_id,
                request.place.private,
            ]
            async with self._db.transaction():
                await self._db.run(
                    "DELETE FROM given_wallets WHERE (person_id, channel_id, private) = (%s, %s, %s)", where
                )
                await self._db.run(
                    "INSERT INTO given_wallets (person_id, channel_id, private, request_id, addresses) "
                    "VALUES (%s, %s, %s, %s, %s)",
                    [*where, request.id, self._app.seal.close(" ".join(typed))],
                )

    async def forget(self, person: Person) -> None:
        query = "DELETE FROM given_wallets g USING accounts a WHERE a.person_id = g.person_id AND a.id = %s"
        await self._db.run(query, [person.id])

    async def forget_requests(self, ids: Collection[int]) -> None:
        await self._db.run("DELETE FROM given_wallets WHERE request_id = ANY(%s::bigint[])", [list(ids)])

    async def forget_channel(self, channel_id: int) -> None:
        await self._db.run("DELETE FROM given_wallets WHERE channel_id = %s", [channel_id])

    async def expire(self) -> None:
        await self._db.run(f"DELETE FROM given_wallets WHERE given_at < now() - {_KEPT}")

    async def _earlier(self, request: Request) -> list[str]:
        """One that was given in private is not used where others can read the answer."""
        query = f"""
            SELECT addresses FROM given_wallets g JOIN accounts a USING (person_id)
            WHERE a.id = %s AND channel_id = %s AND private <= %s AND given_at >= now() - {_KEPT}
            ORDER BY g.id DESC LIMIT 1
        """
        place = request.place
        sealed = not request.alone and await self._db.value(query, [request.person.id, place.channel_id, place.private])
        return (self._app.seal.open(sealed) or "").split() if sealed else []
