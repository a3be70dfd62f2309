"""When something comes due."""

from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pydantic import BaseModel


class Rule(BaseModel, frozen=True):
    """Either a length of time, or a time on the clock on the days that fit. Stored as JSON."""

    repeats: bool = False
    seconds: int | None = None
    clock: time | None = None
    either_half: bool = False  # of the day: "at 5" is whichever five o'clock comes next
    weekdays: tuple[int, ...] = ()  # Monday is 0
    day: int | None = None
    month: int | None = None
    year: int | None = None
    days_ahead: int | None = None  # of the day on which it was set
    every_days: int = 1
    months: int | None = None  # ahead or, if it repeats, apart

    @property
    def needs_zone(self) -> bool:
        return self.seconds is None

    def next(self, after: datetime, created: datetime, zone: tzinfo) -> datetime | None:
        """The first time after `after`, in UTC, if there is one."""
        after = after.astimezone(UTC)
        if self.seconds:
            step = timedelta(seconds=self.seconds)
            steps = (after - created) // step + 1 if self.repeats else 1
            return due if (due := created.astimezone(UTC) + steps * step) > after else None
        today, first = after.astimezone(zone).date(), created.astimezone(zone).date()
        days = (today + timedelta(ahead) for ahead in range(366 * 8))  # as far as the next 29 February can be
        clock = self.clock or time(9)
        clocks = (clock, clock.replace(hour=clock.hour + 12)) if self.either_half else (clock,)
        # A time that the clocks skip comes an hour later, and one that they repeat comes the first time round.
        times = (
            datetime.combine(day, at, zone).astimezone(UTC) for day in days if self._fits(day, first) for at in clocks
        )
        return next((due for due in times if due > after), None)

    def _fits(self, day: date, first: date) -> bool:
        ahead, months = (day - first).days, (day.year - first.year) * 12 + day.month - first.month
        wanted = self.day or (first.day if self.months and not self.weekdays else None)
        if wanted and (self.repeats or self.months):
            wanted = min(wanted, monthrange(day.year, day.month)[1])  # "the 31st" of a shorter month
        return (
            (not self.weekdays or day.weekday() in self.weekdays)
            and (not self.months or (months % self.months == 0 if self.repeats else months == self.months))
            and wanted in (None, day.day)
            and self.month in (None, day.month)
            and self.year in (None, day.year)
            and self.days_ahead in (None, ahead)
            and ahead % self.every_days < (7 if self.weekdays else 1)
        )
