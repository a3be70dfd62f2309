"""What the parts of the media cog share."""

from bot.app import App
from bot.cog import Cog
from cogs.media.kinds import OPTIONS, MediaSettings
from cogs.media.reader import Reader
from cogs.media.recent import Recent
from cogs.media.shelf import Shelf
from cogs.media.subjects import Subjects


class Part(Cog):
    Settings = MediaSettings
    settings: MediaSettings
    options = OPTIONS

    def __init__(self, app: App, name: str, settings: MediaSettings) -> None:
        super().__init__(app, name, settings)
        self.reader, self.shelf, self.recent = Reader(app, settings), Shelf(app), Recent(app)
        self.subjects = Subjects(app, settings, self.reader, self.shelf)
