"""The candidates of one search: the first hits, and the talk around them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.access.scope import Scope
from bot.messages import Message
from bot.models.encoder import Floats
from bot.storage.archive import COLUMNS, message_from
from bot.storage.database import Database

Positions = NDArray[np.intp]

_BEFORE, _AFTER, _REPLIES = 3, 5, 4
_ADDRESSED = re.compile(r"@([\w.-]*\w)")
_ASKS = re.compile(r"[?？](?!\w)")
_STATES = re.compile(r" \w+ \w+[.!]\s")
_HOURS_TO_ANSWER = 12

# A thread has the id of the message that started it.
_AROUND = f"""
    SELECT ARRAY(
        SELECT id FROM messages WHERE channel_id = hit.channel_id AND id < hit.id AND text <> ''
        ORDER BY channel_id DESC, id DESC LIMIT {_BEFORE}
    ), ARRAY(
        SELECT id FROM messages WHERE channel_id = hit.channel_id AND id >= hit.id AND text <> ''
        ORDER BY channel_id, id LIMIT {1 + _AFTER}
    ), ARRAY(
        (SELECT id FROM messages WHERE reply_to = hit.id LIMIT {_REPLIES}) UNION ALL
        (SELECT id FROM messages WHERE channel_id = hit.id AND text <> '' ORDER BY channel_id, id LIMIT {_REPLIES})
    ) || coalesce(hit.reply_to, hit.channel_id)
    FROM messages hit WHERE id = ANY(%s::bigint[]) AND channel_id = ANY(%s::bigint[])
"""
_READ = f"""
    SELECT {COLUMNS}, terms, (SELECT terms FROM channels WHERE id = channel_id),
           (SELECT halfvec_send(embedding) FROM vectors WHERE message_id = id AND %s)
    FROM messages WHERE id = ANY(%s::bigint[]) AND channel_id + 0 = ANY(%s::bigint[]) AND text <> '' ORDER BY id
"""


@dataclass(frozen=True)
class Pool:
    """Oldest first. A link to a position of `len(messages)` leads nowhere."""

    messages: list[Message]
    terms: list[list[int]]
    title_terms: list[list[int]]  # of the message's thread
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
        return bool(prompt < len(self.messages)) and self.messages[prompt].id in (message.reply_to, message.channel_id)


async def gather(db: Database, scope: Scope, hits: list[int], dimensions: int) -> Pool:
    """With `dimensions` of 0, vectors are left out."""
    around = await db.rows(_AROUND, [_array(hits), scope.sql])
    wanted = {id_ for row in around for ids in row for id_ in ids}
    rows = await db.rows(_READ, [bool(dimensions), _array(wanted), scope.sql])
    messages = [message_from(row) for row in rows]
    position, nowhere = {message.id: at for at, message in enumerate(messages)}, len(messages)
    before, after = [nowhere] * nowhere, [nowhere] * nowhere
    for earlier, later, _ in around:
        for first, second in pairwise(position[id_] for id_ in (*reversed(earlier), *later) if id_ in position):
            before[second], after[first] = first, second
    asks = [bool(_ASKS.search(message.text)) for message in messages]
    prompts = [_prompt(at, messages, position, before, asks) for at in range(nowhere)]
    size = 4 + 2 * dimensions
    packed = b"".join(row[-1] if row[-1] and len(row[-1]) == size else bytes(size) for row in rows)
    return Pool(
        messages,
        [row[-3] for row in rows],
        [row[-2] or [] for row in rows],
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
    return (
        question
        if question != nowhere or message.id == message.channel_id
        else position.get(message.channel_id, nowhere)
    )


def _array(ids: Any) -> str:
    return "{" + ",".join(map(str, ids)) + "}"
