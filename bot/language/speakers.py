"""The language that each person last used, for words such as "deploy?" that show none."""

from collections import OrderedDict

from bot.language.locales import locale_of

_MOST_PEOPLE = 10_000


class Speakers:
    """In memory only."""

    def __init__(self) -> None:
        self._last: OrderedDict[int, str] = OrderedDict()  # the least recently seen come first

    def locale(self, person_id: int, text: str, otherwise: str) -> str:
        return self.note(person_id, locale_of(text, self._last.get(person_id, otherwise)))

    def note(self, person_id: int, locale: str) -> str:
        self.forget(person_id)
        self._last[person_id] = locale
        if len(self._last) > _MOST_PEOPLE:
            self._last.popitem(last=False)
        return locale

    def forget(self, person_id: int) -> None:
        self._last.pop(person_id, None)
