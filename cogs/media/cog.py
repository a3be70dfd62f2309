"""The media cog, put together from its parts."""

from bot.cog import Held
from cogs.media.asking import Asking
from cogs.media.keeping import Keeping


class Media(Keeping, Asking):
    holds = (
        Held(
            "files",
            "SELECT f.message_id, name, string_agg(p.text, E'\\n' ORDER BY number) AS text FROM messages m "
            "JOIN media_files f ON f.message_id = m.id JOIN media_parts p USING (derived_id) "
            "WHERE m.author_id = %(account)s GROUP BY f.derived_id ORDER BY 1",
        ),
    )

    def recipients(self, locale: str) -> list[str]:
        model = self.settings.transcription_model
        lines = {"files": self.app.models.chat, "sound": model, "links": self.settings.links}
        return [self.say(locale, f"recipients.{key}", model=model) for key, applies in lines.items() if applies]
