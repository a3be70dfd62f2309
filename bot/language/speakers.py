"""The language that each person last used, for words such as "deploy?" that show none."""

from bot.language.locales import locale_of
from bot.recent import Recent

_MOST_PEOPLE = 10_000


class Speakers:
    """In memory only."""

    def __init__(self) -> None:
        self._last = Recent[int, str](_MOST_PEOPLE)

    def locale(self, person_id: int, text: str, otherwise: str) -> str:
        return self.note(person_id, locale_of(text, self._last.get(person_id, otherwise)))

    def note(self, person_id: int, locale: str) -> str:
        self._last[person_id] = locale
        return locale

    def forget(self, person_id: int) -> None:
        self._last.pop(person_id, None)
