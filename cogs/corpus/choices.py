"""Which channels are archived. Nothing is, until it is chosen."""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.access.scope import Person
from bot.app import App
from bot.messages import Channel, Kind


@dataclass(frozen=True)
class Choice:
    archived: bool
    private_threads: bool = False
    by_name: bool = True  # rather than by way of its category


def lineage(channel_id: int, channels: Mapping[int, Channel]) -> list[int]:
    """A thread, its channel and that channel's category, as far as they are known."""
    line = [channel_id]
    while len(line) < 3 and (channel := channels.get(line[-1])) and channel.parent_id:
        line.append(channel.parent_id)
    return line


@dataclass(frozen=True)
class Rules:
    """The nearest choice holds: a thread's own, then its channel's, then that of a category in the settings.

    A category that was chosen by command passes nothing down by itself. Each of its channels gets a choice of
    its own, once the chooser's permission there has been checked and a notice posted.
    """

    choices: Mapping[int, Choice]
    commanded: frozenset[int] = frozenset()
    version: int = 0  # tells a channel that was cleared and chosen again from one that was left alone

    def choice(self, channel_id: int, channels: Mapping[int, Channel]) -> Choice:
        for id_ in lineage(channel_id, channels):
            is_category = id_ in channels and channels[id_].kind is Kind.CATEGORY
            if id_ in self.choices and not (is_category and id_ != channel_id and id_ in self.commanded):
                return self.choices[id_]
        return Choice(False)

    def offered_to(self, channel: Channel) -> Choice | None:
        """Its category's choice, if it is new there."""
        is_new = not channel.kind.is_thread and channel.id not in self.choices and channel.parent_id in self.commanded
        choice = self.choices[channel.parent_id or 0] if is_new else None
        return choice if choice and choice.archived else None

    def cover(self, channel_id: int, channels: Mapping[int, Channel]) -> bool:
        channel, choice = channels.get(channel_id), self.choice(channel_id, channels)
        if channel and channel.kind is Kind.PRIVATE_THREAD and channel_id not in self.choices:
            return choice.archived and choice.private_threads
        return choice.archived


class Choices:
    def __init__(self, app: App, configured: Collection[int]) -> None:
        self._app, self._db = app, app.db
        self.configured = configured

    async def rules(self) -> Rules:
        """A command overrides INDEXED_CHANNEL_IDS."""
        rows = await self._db.rows("SELECT id, channel_id, archived, private_threads, by_name FROM corpus_choices")
        made = {channel_id: Choice(*choice) for _, channel_id, *choice in rows}
        version = max((row[0] for row in rows), default=0)
        return Rules(dict.fromkeys(self.configured, Choice(True)) | made, frozenset(made), version)

    @asynccontextmanager
    async def holding(self, *channel_ids: int) -> AsyncIterator[set[int]]:
        """A transaction that is told which of the channels are archived, and during which that stays so."""
        async with self._db.transaction():
            await self._db.run("SELECT pg_advisory_xact_lock_shared(3, 0)")
            rules, homes = await self.rules(), {id_: self._app.directory.server_of(id_) for id_ in channel_ids}
            yield {id_ for id_, server in homes.items() if server and rules.cover(id_, server.channels)}

    async def make(self, choices: Mapping[int, Choice | None], by: Person, clear: Collection[int] = ()) -> None:
        """None leaves a channel to follow its parent. The archive of those to `clear` is due to be deleted."""
        if any(choice and choice.archived for choice in choices.values()):
            await self.finish_clearing()  # or what is archived anew would go with the old
        person_id = (await self._app.archive.people.ids([by.id])).get(by.id) if by.id else None
        async with self._db.transaction():
            await self._db.run("SELECT pg_advisory_xact_lock(3, 0)")
            await self._db.run("DELETE FROM corpus_choices WHERE channel_id = ANY(%s::bigint[])", [list(choices)])
            for channel_id, choice in choices.items():
                if choice:
                    row = [channel_id, choice.archived, choice.private_threads, choice.by_name, person_id]
                    await self._db.run("INSERT INTO corpus_choices VALUES (%s, %s, %s, %s, %s)", row)
            query = "INSERT INTO corpus_clearing SELECT unnest(%s::bigint[]) ON CONFLICT DO NOTHING"
            await self._db.run(query, [list(clear)])

    async def left_to_clear(self) -> int:
        query = "SELECT coalesce(sum(messages), 0) FROM corpus_sizes JOIN corpus_clearing USING (channel_id)"
        return int(await self._db.value(query))

    async def finish_clearing(self) -> None:
        """A large channel goes a batch at a time, and a restart picks it up where it was."""
        if channel_ids := await self._db.column("SELECT channel_id FROM corpus_clearing"):
            await self._app.archive.clear(channel_ids)
            await self._db.run("DELETE FROM corpus_clearing WHERE channel_id = ANY(%s::bigint[])", [channel_ids])

    async def chooser(self, line: list[int]) -> int | None:
        """The account of whoever made the nearest choice in a lineage."""
        query = """
            SELECT accounts.id FROM corpus_choices JOIN accounts ON person_id = chosen_by
            WHERE channel_id = ANY(%(line)s::bigint[]) ORDER BY array_position(%(line)s::bigint[], channel_id)
        """
        account_id: int | None = await self._db.value(query, {"line": line})
        return account_id
