"""A table's profile, and what each of its times seems to mean."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property

from tidegauge.text import Json

DAY = 86400
LOAD_WORDS = r"load|ingest|sync|extract|insert|import|etl|batch|emitted|received"
UPDATE_WORDS = r"updat|modif|chang|edit|valid_|(^|_)last_"
EVENT_WORDS = r"creat|event|occur|order|sent|invoice"


@dataclass
class Column:
    """`hours`, `midnight` and `after` count the last four weeks' rows, as the macro _time_measures
    says. `offset` takes its times to the tests' time zone."""

    name: str
    family: str
    offset: float = 0
    filled: float = 0
    distinct: float = 0
    ids: float = 0
    low: float = math.nan
    high: float = math.nan
    days: float = 0
    midnight: float = 0
    hours: list[float] = field(default_factory=list)
    after: dict[str, float] = field(default_factory=dict)

    def is_called(self, words: str) -> bool:
        return bool(re.search(words, self.name.lower()))

    @property
    def is_key(self) -> bool:
        return self.is_called(r"(^|[_ ])(id|no|nr|num|number|key|seq)$")

    @property
    def batch_hour(self) -> int | None:
        """The last of three hours that hold nine tenths of its rows, if it has a time of day."""
        total = sum(self.hours)
        if self.midnight >= total:
            return None
        busy = {hour for hour, rows in enumerate(self.hours) if rows >= 0.03 * total}
        for last in busy:
            within = {(last - back) % 24 for back in range(3)}
            if busy <= within and sum(self.hours[hour] for hour in busy) >= 0.9 * total:
                return int(last + self.offset // 3600) % 24
        return None

    def follows(self, other: "Column") -> bool:
        """Whether it lately came within a day and a half after the other, in nearly every row."""
        return self.after.get(other.name, 0) >= 0.95 * sum(self.hours) > 0


@dataclass
class Profile:
    rows: float
    columns: list[Column]
    now: float
    hour: int

    @classmethod
    def parse(cls, answer: Json) -> "Profile":
        """Read an answer of the operation _profile."""
        values = (math.nan if value is None else float(value) for value in answer["values"])
        rows, columns = next(values), []
        for given in answer["columns"]:
            column = Column(
                given["name"], given["family"], answer["offsets"].get(given["family"], 0)
            )
            for measure in given["measures"]:
                kind, _, other = measure.partition(" ")
                if kind == "hour":
                    column.hours.append(next(values))
                elif kind == "after":
                    column.after[other] = next(values)
                else:
                    setattr(column, kind, next(values))
            columns.append(column)
        hour = int(answer["now"] + answer["offsets"]["instant"]) % DAY // 3600
        return cls(rows, columns, answer["now"], hour)

    @cached_property
    def times(self) -> list[Column]:
        """Those that are nearly always filled and keep up with the newest, the likeliest first."""
        filled = [
            c
            for c in self.columns
            if c.hours and c.filled >= 0.9 * self.rows and not math.isnan(c.high)
        ]
        newest = max((min(c.high, self.now) for c in filled), default=0)
        current = [c for c in filled if c.high >= newest - 62 * DAY]
        return sorted(
            current,
            key=lambda c: (
                c.high > self.now + 2 * DAY,
                not c.is_called(EVENT_WORDS),
                c.family == "date",
            ),
        )

    @cached_property
    def loaded(self) -> Column | None:
        """When a row arrived: by its name, or because its rows come in a batch."""
        named = [c for c in self.times if c.is_called(LOAD_WORDS)]
        batched = [
            c for c in self.times if c.batch_hour is not None and not c.is_called(UPDATE_WORDS)
        ]
        return next(iter(named + batched), None)

    @cached_property
    def updated(self) -> list[Column]:
        """Times that move when a row changes, so that their past days lose rows."""
        return [c for c in self.times if c.is_called(UPDATE_WORDS) and c is not self.loaded]

    @cached_property
    def happened(self) -> Column | None:
        """When what a row tells of took place. Of no use if the row may come days later."""
        others = [c for c in self.times if c is not self.loaded and c not in self.updated]
        return next((c for c in others if not self.loaded or self.loaded.follows(c)), None)
