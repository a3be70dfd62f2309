"""The archive, put together from its parts."""

from bot.app import App
from bot.checks import Check
from bot.cog import CogSettings, Held
from bot.settings import Ids, Section, read
from bot.turn import Request
from cogs.corpus import health
from cogs.corpus.asking import Asking
from cogs.corpus.backlog import Backlog
from cogs.corpus.choices import Choices
from cogs.corpus.choosing import Choosing
from cogs.corpus.keeping import Keeping
from cogs.corpus.managing import Managing
from cogs.corpus.part import TRUSTED_ROLES
from cogs.corpus.search import Search
from cogs.corpus.sweep import Sweep
from cogs.corpus.watch import Watch


class Indexed(Section):
    indexed_channel_ids: Ids = ()


class Corpus(Keeping, Choosing, Asking):
    """Implements Memory and Examinable."""

    holds = (
        Held(
            "messages",
            "SELECT id, server_id, channel_id, sent_at, text FROM messages "
            "WHERE author_id = %(account)s AND text <> '' ORDER BY id",
        ),
        Held("names", "SELECT DISTINCT name FROM names WHERE person_id = %(person)s"),
        Held("choices", "SELECT channel_id, archived FROM corpus_choices WHERE chosen_by = %(person)s"),
    )
    options = (TRUSTED_ROLES,)
    switchable = False

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._choices = Choices(app, read(Indexed).indexed_channel_ids)
        self._managing = Managing(app, self._choices, self.say)
        self._sweep = Sweep(app, self._choices)
        self._watch = Watch(app, self._choices, self._managing, self._sweep, self.say)
        self._search = Search(app.db, app.models)
        self._backlog = Backlog(app.db, app.models.embedder)

    async def checks(self, locale: str, admin: Request | None) -> list[Check]:
        return await health.checks(self.app, await self._choices.rules(), self.say, locale, admin)
