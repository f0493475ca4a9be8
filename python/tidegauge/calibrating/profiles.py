"""A table's profile, and what each of its columns seems to mean."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypedDict, cast

from tidegauge.artifacts.invocation import name_of
from tidegauge.artifacts.nodes import Node
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text.times import DAY, HOUR

LOAD_WORDS = r"load|ingest|sync|extract|insert|import|etl|batch|emitted|received"
UPDATE_WORDS = r"updat|modif|chang|edit|valid_|(^|_)last_"
NO_ARRIVAL_WORDS = r"birth|born|(^|_)dob($|_)|expir|deadline|(^|_)due($|_)"
EVENT_WORDS = r"creat|event|occur|order|sent|invoice"
MONEY_WORDS = (
    r"amount|revenue|sales|price|cost|total|profit|spend|paid|payment|fee|value|gmv|[am]rr"
    r"|income|gross|(^|_)net($|_)"
)
RATIO_WORDS = r"(^|_)(avg|average|mean|rate|ratio|margin|pct|percent|percentage|share|per|aov)($|_)"
COUNT_WORDS = r"(^|_)(count|n|qty|quantity)($|_)"
POSITION_WORDS = r"(^|_)(index|rank|year|quarter|month|week|day|hour|code|zip)$"
MOST_PROFILED = 1_000_000
# A column is nearly always filled, or a batch holds nearly all rows, from this share.
NEARLY_ALL = 0.9
# Rows arrive by a time column only if it has this many values, on this many days, with a recent
# one among them and at most this share in the future.
FEWEST_TIMES, FEWEST_DAYS, RECENT, MOST_FUTURE = 10, 3, 62 * DAY, 0.01
# A batch lasts this many hours at most, not counting hours with less than this share of its rows.
BATCH_HOURS, BUSY_HOUR_SHARE = 3, 0.03
# One time follows another if it does so in this share of rows.
FOLLOWING_SHARE = 0.95
# Distinct values are only estimated, so this many for each row may mean that a column is unique.
UNIQUE_SHARE = 0.75


class MeasuredColumn(TypedDict):
    name: str
    family: str
    measures: list[str]


class Answer(TypedDict):
    """From the macro _profile. `values` has the count of rows and then each column's measures, or
    is None if the table does not exist. `offsets` take a family of times to the tests' zone."""

    values: list[float | str | None] | None
    columns: list[MeasuredColumn]
    offsets: dict[str, float]
    now: float
    is_whole: bool


@dataclass
class Column:
    """A column's measures, as the macro _profile names them. `hours`, `midnight` and `after` count
    the last four weeks' rows. `offset` takes its times to the tests' time zone."""

    name: str
    family: str
    offset: float = 0
    filled: float = 0
    distinct: float = 0
    ids: float = 0
    codes: float = 0
    emails: float = 0
    prefixes: float = 0
    total: float = math.nan
    future: float = 0
    low: float = math.nan
    high: float = math.nan
    days: float = 0
    midnight: float = 0
    hours: list[float] = field(default_factory=list)
    after: dict[str, float] = field(default_factory=dict)

    def is_called(self, words: str) -> bool:
        return bool(re.search(words, self.name.lower()))

    def has_name_of(self, other: "Column") -> bool:
        return self.name.lower() == other.name.lower()

    @property
    def is_key(self) -> bool:
        return self.is_called(r"(^|[_ ])(id|no|nr|num|number|key|seq|sk|pk|uuid)$")

    @property
    def is_summable(self) -> bool:
        return bool(self.total) and math.isfinite(self.total) and not self.is_key

    @property
    def batch_hour(self) -> int | None:
        """The hour in which its daily batch ends, if nearly all of its rows come in one."""
        total = sum(self.hours)
        if self.midnight >= total:
            return None
        busy = {hour for hour, rows in enumerate(self.hours) if rows >= BUSY_HOUR_SHARE * total}
        for last in busy:
            within = {(last - back) % 24 for back in range(BATCH_HOURS)}
            if busy <= within and sum(self.hours[hour] for hour in busy) >= NEARLY_ALL * total:
                return int(last + self.offset // HOUR) % 24
        return None

    def follows(self, other: "Column") -> bool:
        """Whether it lately came within a day and a half after the other, in nearly every row."""
        return self.after.get(other.name, 0) >= FOLLOWING_SHARE * sum(self.hours) > 0


@dataclass
class Profile:
    """Unless it `is_whole`, its figures are of part of the table. No rows arrive in one that
    `is_fixed`. `partition` is the column on which the warehouse wants a filter."""

    rows: float
    columns: list[Column]
    now: float
    hour: int
    is_whole: bool = True
    is_fixed: bool = False
    partition: str | None = None

    @classmethod
    def parse(cls, answer: Answer) -> "Profile":
        values = (math.nan if value is None else float(value) for value in answer["values"] or [0])
        rows, columns = next(values), []
        for given in answer.get("columns", []):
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
        hour = int(answer["now"] + answer["offsets"]["instant"]) % DAY // HOUR
        return cls(rows, columns, answer["now"], hour, answer.get("is_whole", True))

    @cached_property
    def times(self) -> list[Column]:
        """The columns that say when rows arrive, the likeliest first."""
        current = [] if self.is_fixed else filter(self._says_when_rows_arrive, self.columns)
        return sorted(current, key=lambda c: (not c.is_called(EVENT_WORDS), c.family == "date"))

    def _says_when_rows_arrive(self, column: Column) -> bool:
        if not column.hours or column.is_called(NO_ARRIVAL_WORDS):
            return False
        # A table that was loaded once has one day of load times.
        fewest_days = 1 if column.is_called(f"{LOAD_WORDS}|{UPDATE_WORDS}") else FEWEST_DAYS
        is_filled = column.filled >= max(NEARLY_ALL * self.rows, FEWEST_TIMES)
        is_current = column.high >= self.now - RECENT and column.future <= MOST_FUTURE * self.rows
        return is_filled and is_current and column.days >= fewest_days

    @cached_property
    def load_time(self) -> Column | None:
        """When a row arrived: by its name, or because its rows come in a batch."""
        named = [c for c in self.times if c.is_called(LOAD_WORDS)]
        batched = [
            c for c in self.times if c.batch_hour is not None and not c.is_called(UPDATE_WORDS)
        ]
        return next(iter(named + batched), None)

    @cached_property
    def update_times(self) -> list[Column]:
        """Times that move when a row changes, so that their past days lose rows."""
        return [c for c in self.times if c.is_called(UPDATE_WORDS) and c is not self.load_time]

    @cached_property
    def event_time(self) -> Column | None:
        """When a row's event took place, unless the row may be loaded days after that."""
        others = [c for c in self.times if c is not self.load_time and c not in self.update_times]
        return next((c for c in others if not self.load_time or self.load_time.follows(c)), None)

    @cached_property
    def bucket_times(self) -> list[Column]:
        """The times by which its rows can be put in buckets: the event time, then the load time."""
        return [
            c
            for c in (self.event_time, self.load_time)
            if c and min(c.high, self.now) - c.low >= DAY
        ]

    @cached_property
    def has_stopped(self) -> bool:
        """Whether its rows have times, and none of them is from the last two months."""
        times = [c for c in self.columns if c.hours and not c.is_called(NO_ARRIVAL_WORDS)]
        newest = max((c.high for c in times if c.filled), default=self.now)
        return self.is_whole and newest < self.now - RECENT

    @property
    def is_static(self) -> bool:
        return self.is_fixed or self.has_stopped

    def seems_unique(self, column: Column) -> bool:
        """Only a trial can confirm it."""
        return column.filled == self.rows and column.distinct >= UNIQUE_SHARE * self.rows

    def key(self, table: str) -> Column | None:
        """A unique column that is called `id`, or after the table: `refund_id` in `raw_refunds`,
        and not `customer_id`."""
        for column in self.columns:
            noun = re.sub(r"[_ ]?[a-z]+$", "", column.name.lower()).removesuffix("y")
            is_own = re.search(rf"{re.escape(noun)}(y|ies|e?s)?$", table.lower())
            if column.is_key and is_own and self.seems_unique(column):
                return column
        return None

    @cached_property
    def amounts(self) -> list[Column]:
        """The numbers whose sums mean something, money first."""
        summed = [c for c in self.columns if c.is_summable and not c.is_called(POSITION_WORDS)]
        return sorted(summed, key=lambda c: (not c.is_called(MONEY_WORDS), c.family == "integer"))

    @cached_property
    def ratios(self) -> list[Column]:
        return [c for c in self.columns if c.is_summable and c.is_called(RATIO_WORDS)]

    @cached_property
    def money(self) -> list[Column]:
        return [
            c
            for c in self.amounts
            if (c.is_called(MONEY_WORDS) or c.family != "integer")
            and not c.is_called(f"{RATIO_WORDS}|{COUNT_WORDS}")
        ]


def request(node: Node, partition: str | None) -> dict[str, object]:
    """The argument of the macro _profile."""
    return {
        "name": f"profiling {name_of(node.unique_id)}",
        "relation": node.relation_name,
        "is_source": node.resource_type == "source",
        "database": node.database,
        "schema": node.schema,
        "identifier": node.table_name,
        "partition": partition,
        "time_words": f"{EVENT_WORDS}|{LOAD_WORDS}",
        "most_rows": MOST_PROFILED,
    }


def profiles_of(
    project: Project, nodes: list[Node], partitions: Mapping[str, str | None]
) -> tuple[dict[str, Profile], dict[str, str]]:
    """Each table's profile by its id, and the errors of those that could not be read. An empty
    table has neither."""
    tables = [request(node, partitions.get(node.unique_id)) for node in nodes]
    profiles, errors, demanded = {}, {}, {}
    for node, answer in zip(nodes, store.operate_on_each(project, "profile", tables), strict=True):
        id_ = node.unique_id
        if isinstance(answer, str):
            errors[id_] = answer
            if (column := demanded_filter(answer)) and not partitions.get(id_):
                demanded[id_] = column
        elif (profile := Profile.parse(cast(Answer, answer))).rows:
            profile.partition, profiles[id_] = partitions.get(id_), profile
    if not demanded:
        return profiles, errors
    more, lasting = profiles_of(project, [n for n in nodes if n.unique_id in demanded], demanded)
    return profiles | more, {id_: errors[id_] for id_ in errors if id_ not in demanded} | lasting


def demanded_filter(error: str) -> str | None:
    """The column that BigQuery names when it refuses a query. dbt does not know a source's."""
    named = re.search(r"without a filter over (?:column\(s\) )?\W*(\w+)", error)
    return named and ("_PARTITIONTIME" if named[1].startswith("_PARTITION") else named[1])
