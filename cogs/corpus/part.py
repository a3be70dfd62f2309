"""What the parts of the cog share."""

from bot.cog import Cog
from bot.options import Option, Roles
from bot.turn import Reply, Request
from cogs.corpus.choices import Choices

TRUSTED_ROLES = Option[Roles]("trusted_roles", Roles, ())


class Part(Cog):
    """`Corpus` makes what each part names as its attributes."""

    _choices: Choices

    def _nothing_archived(self, request: Request) -> Reply:
        if self.app.platform is None:
            return Reply(self.say(request.locale, "nothing_imported"))
        settled = self.app.directory.settled(request.place)
        return Reply(self.say(request.locale, "nothing_archived" if settled else "not_settled"))
