"""What a database holds, seen from outside the bot."""

from contextlib import nullcontext

import psycopg

from bot.language.terms import term_ids
from tests.rules import CATEGORY, FORUM


class Archived:
    def __init__(self, conninfo, kept=None):
        """A `kept` connection makes polling cheap. Without one, each query connects, and so outlives a crash."""
        self.conninfo, self._kept = conninfo, kept

    def _connection(self):
        return nullcontext(self._kept) if self._kept else psycopg.connect(self.conninfo)

    def column(self, query, *arguments):
        with self._connection() as connection:
            return [row[0] for row in connection.execute(query, arguments or None)]

    def texts(self):
        if self.column("SELECT to_regclass('messages')") == [None]:
            return []
        return self.column("SELECT text FROM messages WHERE text <> '' ORDER BY id")

    def dump(self):
        """Every row of every table, as text."""
        tables = self.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return "\n".join(self.column(" UNION ALL ".join(f"SELECT row::text FROM {table} row" for table in tables)))

    def holds(self, word):
        """Whether any row has the word, or its search term."""
        dump = self.dump()
        return word.lower() in dump.lower() or any(str(term) in dump for term in term_ids(word))

    def has_backfilled(self, channels):
        done = set(self.column("SELECT channel_id::text FROM corpus_progress WHERE oldest = 0"))
        return done >= {c["id"] for c in channels if c["type"] not in (CATEGORY, FORUM)} and self.has_embedded()

    def has_read(self):
        """Whether the extraction model has seen everything."""
        return not self.column("SELECT 1 FROM unread UNION SELECT 1 FROM cleanups WHERE derived_id IS NULL")

    def run(self, query, *arguments):
        with self._connection() as connection:
            connection.execute(query, arguments or None)

    def has_embedded(self):
        return not self.column("SELECT 1 FROM unembedded LIMIT 1")
