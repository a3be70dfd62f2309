"""The candidates of one search: the first hits, and the talk around them."""

import asyncio
import re
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from bot.access.scope import Scope
from bot.messages import Message
from bot.models.encoder import Floats
from bot.storage.archive import COLUMNS, message_from
from bot.storage.database import Database
from bot.storage.ids import Ids
from cogs.corpus.search.among import IN_SCOPE

Positions = NDArray[np.intp]

_REPLIES = 4
_ADDRESSED = re.compile(r"@([\w.-]*\w)")
_ASKS = re.compile(r"[?？](?!\w)")
_STATES = re.compile(r" \w+ \w+[.!]\s")
_HOURS_TO_ANSWER = 12

# Gives only ids; they are read under the scope. The best hits get a wider view than the rest.
# A thread has the id of the message that started it.
_AROUND = f"""
    SELECT ARRAY(
        SELECT id FROM messages WHERE channel_id = hit.channel_id AND id < hit.id AND text <> ''
        ORDER BY channel_id DESC, id DESC LIMIT 1 + 2 * wide
    ), ARRAY(
        SELECT id FROM messages WHERE channel_id = hit.channel_id AND id >= hit.id AND text <> ''
        ORDER BY channel_id, id LIMIT 3 + 3 * wide
    ), ARRAY(
        (SELECT id FROM messages WHERE reply_to = hit.id LIMIT {_REPLIES}) UNION ALL
        (SELECT id FROM messages WHERE channel_id = hit.id AND text <> '' ORDER BY channel_id, id LIMIT {_REPLIES})
    ) || ARRAY[hit.channel_id, coalesce(hit.reply_to, hit.id)]
    FROM unnest(%(hits)s::bigint[], %(wide)s::int[]) AS wanted (id, wide), LATERAL (
        SELECT id, channel_id, reply_to FROM messages WHERE id = wanted.id OFFSET 0
    ) hit
"""
_READ = f"""
    SELECT {COLUMNS}, terms, (SELECT halfvec_send(embedding) FROM vectors WHERE message_id = id AND %(vectors)s)
    FROM unnest(%(ids)s::bigint[]) AS wanted (wanted_id), LATERAL (
        SELECT * FROM messages WHERE id = wanted_id AND {IN_SCOPE} AND text <> '' OFFSET 0
    ) message
"""
_TITLES = "SELECT id, terms FROM channels WHERE id = ANY(%s::bigint[]) AND terms <> '{}'"


@dataclass(frozen=True)
class Pool:
    """Oldest first. A link to a position of `len(messages)` leads nowhere."""

    messages: list[Message]
    terms: list[list[int]]
    titles: dict[int, list[int]]  # the terms of each thread's
    vectors: Floats  # zeros for a message that has none
    asks: NDArray[np.bool_]
    before: Positions
    after: Positions
    prompt: Positions  # the message that each one seems to answer

    def only_asks(self, at: int) -> bool:
        return bool(self.asks[at]) and not _STATES.search(self.messages[at].text.rpartition("?")[0])

    def is_linked(self, at: int) -> bool:
        """Whether its prompt is known from a reply or a thread, rather than guessed."""
        message, prompt = self.messages[at], self.prompt[at]
        return bool(prompt < len(self.messages)) and message.answers(self.messages[prompt])


async def gather(db: Database, scope: Scope, hits: dict[int, bool], dimensions: int) -> Pool:
    """`hits` says of each whether it is among the best. With `dimensions` of 0, vectors are left out."""
    wide = Ids(map(int, hits.values()))
    around = await db.rows(_AROUND, {"hits": Ids(hits), "wide": wide})
    wanted = sorted({id_ for row in around for ids in row for id_ in ids})
    rows, titles = await asyncio.gather(
        db.rows(_READ, {"vectors": bool(dimensions), "ids": Ids(wanted), "scope": scope.sql}),
        db.rows(_TITLES, [Ids(scope.channels.intersection(wanted))]),
    )
    rows.sort(key=itemgetter(0))
    messages = [message_from(row) for row in rows]
    position, nowhere = {message.id: at for at, message in enumerate(messages)}, len(messages)
    before, after = [nowhere] * nowhere, [nowhere] * nowhere
    for earlier, later, _ in around:
        for first, second in pairwise(position[id_] for id_ in (*reversed(earlier), *later) if id_ in position):
            before[second], after[first] = first, second
    asks = [("?" in m.text or "？" in m.text) and bool(_ASKS.search(m.text)) for m in messages]
    prompts = [_prompt(at, messages, position, before, asks) for at in range(nowhere)]
    size = 4 + 2 * dimensions
    packed = b"".join(row[-1] if row[-1] and len(row[-1]) == size else bytes(size) for row in rows)
    return Pool(
        messages,
        [row[-2] for row in rows],
        dict(titles),
        np.frombuffer(packed, ">f2").reshape(nowhere, size // 2)[:, 2:].astype(np.float32),
        np.array(asks, np.bool_),
        *(np.array(links, np.intp) for links in (before, after, prompts)),
    )


def _prompt(at: int, messages: list[Message], position: dict[int, int], before: list[int], asks: list[bool]) -> int:
    """What it replies to; else the last message of someone whom it addresses; else a question just before it."""
    message, nowhere = messages[at], len(messages)
    if message.reply_to:
        return position.get(message.reply_to, nowhere)
    addressed = _ADDRESSED.findall(message.text) if "@" in message.text else ()
    question, earlier = nowhere, before[at]
    for step in range(8 if addressed else 3):
        if earlier == nowhere:
            break
        other = messages[earlier]
        if other.author_id != message.author_id:
            if other.author.partition(" ")[0] in addressed:
                return earlier
            recent = (message.sent_at - other.sent_at).total_seconds() < _HOURS_TO_ANSWER * 3600
            if question == nowhere and step < 3 and asks[earlier] and recent:
                question = earlier
        earlier = before[earlier]
    if question != nowhere or message.id == message.channel_id:
        return question
    return position.get(message.channel_id, nowhere)  # what began its thread, if it is in one
