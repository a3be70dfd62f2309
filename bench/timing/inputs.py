"""Draws what people type from the chat itself, with a seed, so that nothing is tuned to it."""

import random
import re
from dataclasses import dataclass
from datetime import datetime

from bot.language.secrets import is_private
from bot.language.terms import STOP_WORDS
from bot.storage.database import Database

_ADDRESS = re.compile(r"://|www\.|\d\.\d|localhost")  # which the web cog would go and read
_FORMS = (
    "{said}",
    "{said}",
    "{words}",
    "{word}?",
    "{long}",
    "what did {person} say about {words}?",
    "what did {person} say {period}?",
    "did {person} ever get {words} to work?",
    "what was said about {word} {period}?",
    "what was said about {words} in <#{channel}>?",
    "o que o {person} disse sobre {word}?",
)
_PERIODS = ("yesterday", "this week", "last week", "in {:%B %Y}", "in {:%B %Y}", "in {:%Y}", "on {:%d %B %Y}")


@dataclass(frozen=True)
class Said:
    link: str
    channel: int
    author_id: int
    author: str
    at: datetime
    text: str

    @property
    def words(self) -> list[str]:
        return [word for word in re.findall(r"(?<![@\w])[a-z]{4,}\b", self.text) if word not in STOP_WORDS]


class Inputs:
    def __init__(self, sample: list[Said], seed: int) -> None:
        self._chance, self._sample = random.Random(seed), sample

    @classmethod
    async def of(cls, db: Database, seed: int) -> "Inputs":
        """Busy people and channels come up most, as they would."""
        rows = await db.rows(
            """
            SELECT concat_ws('/', 'https://discord.com/channels', server_id, channel_id, id),
                channel_id, author_id, author, sent_at, text
            FROM messages WHERE cardinality(terms) > 4 ORDER BY hashint8extended(id, %s) LIMIT 4000
            """,
            [seed],
        )
        sample = [Said(*row[:-1], " ".join(row[-1].split()).lstrip("/[")) for row in rows]
        return cls(
            [s for s in sample if len(s.words) > 2 and not (_ADDRESS.search(s.text) or is_private(s.text))], seed
        )

    def paragraphs(self, count: int) -> list[str]:
        return [said.text for said in self._chance.choices(self._sample, k=count)]

    def draw(self) -> dict[str, str]:
        """Values that belong together, as they come from one message."""
        said = self._chance.choice(self._sample)
        values = {
            "said": said.text[:300],
            "long": " ".join(self.paragraphs(self._chance.randint(4, 16)))[:1900],
            "word": self._chance.choice(said.words),
            "words": " ".join(said.words[: self._chance.randint(2, 5)]),
            "person": said.author,
            "member": str(said.author_id),
            "channel": str(said.channel),
            "link": said.link,
            "period": self._chance.choice(_PERIODS).format(said.at),
            "month": f"{said.at:%B %Y}",
            "number": str(self._chance.randint(2, 59)),
            "name": "".join(self._chance.choices("bdfgklmnprstvz", k=8)),
        }
        return values | {"question": self._chance.choice(_FORMS).format_map(values)}
