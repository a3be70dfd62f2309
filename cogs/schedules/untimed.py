"""Reminders that wait for their owner to say when."""

from datetime import UTC, datetime, timedelta

from bot.turn import Request

_KEPT_FOR = timedelta(minutes=10)


class Untimed:
    """One for each person, in memory."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[int, str, datetime]] = {}  # the channel, the text and when it lapses

    def hold(self, request: Request, text: str) -> None:
        self._held[request.person.id] = request.place.channel_id, text, datetime.now(UTC) + _KEPT_FOR

    def text(self, request: Request) -> str | None:
        """Only where it was asked for."""
        channel_id, text, _ = self._held.get(request.person.id, (None, "", None))
        return text if channel_id == request.place.channel_id else None

    def drop(self, person_id: int) -> None:
        self._held.pop(person_id, None)

    def expire(self) -> None:
        now = datetime.now(UTC)
        self._held = {person_id: held for person_id, held in self._held.items() if held[-1] > now}
