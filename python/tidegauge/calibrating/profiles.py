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
from tidegauge.text import Json

DAY = 86400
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
FEWEST_DAYS, FEWEST_TIMES, MOST_PROFILED = 3, 10, 1_000_000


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
    """`hours`, `midnight` and `after` count the last four weeks' rows, as the macro _time_measures
    says. `offset` takes its times to the tests' time zone."""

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

    def is_namesake(self, other: "Column") -> bool:
        return self.name.lower() == other.name.lower()

    @property
    def is_key(self) -> bool:
        return self.is_called(r"(^|[_ ])(id|no|nr|num|number|key|seq|sk|pk|uuid)$")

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
        hour = int(answer["now"] + answer["offsets"]["instant"]) % DAY // 3600
        return cls(rows, columns, answer["now"], hour, answer.get("is_whole", True))

    @cached_property
    def times(self) -> list[Column]:
        """Those at which rows really arrive, the likeliest first: nearly always filled, on several
        days, the newest in the last two months and hardly any ahead."""
        current = [
            c
            for c in self.columns
            if c.hours
            and c.filled >= max(0.9 * self.rows, FEWEST_TIMES)
            and c.days >= FEWEST_DAYS - 2 * c.is_called(f"{LOAD_WORDS}|{UPDATE_WORDS}")
            and c.high >= self.now - 62 * DAY
            and c.future <= 0.01 * self.rows
            and not (c.is_called(NO_ARRIVAL_WORDS) or self.is_fixed)
        ]
        return sorted(current, key=lambda c: (not c.is_called(EVENT_WORDS), c.family == "date"))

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

    @cached_property
    def counted(self) -> list[Column]:
        """The times by which its rows can be counted: when they happened, and when they came."""
        return [
            c for c in (self.happened, self.loaded) if c and min(c.high, self.now) - c.low >= DAY
        ]

    @cached_property
    def has_stopped(self) -> bool:
        """Whether its rows have times, and none of them is from the last two months."""
        times = [c for c in self.columns if c.hours and not c.is_called(NO_ARRIVAL_WORDS)]
        newest = max((c.high for c in times if c.filled), default=self.now)
        return self.is_whole and newest < self.now - 62 * DAY

    def seems_unique(self, column: Column) -> bool:
        """Counts of distinct values are estimates, so a trial has the last word."""
        return column.filled == self.rows and column.distinct >= 0.75 * self.rows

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
        summed = [
            c
            for c in self.columns
            if c.total and math.isfinite(c.total) and not (c.is_key or c.is_called(POSITION_WORDS))
        ]
        return sorted(summed, key=lambda c: (not c.is_called(MONEY_WORDS), c.family == "integer"))

    @cached_property
    def ratios(self) -> list[Column]:
        return [
            c
            for c in self.columns
            if c.total and math.isfinite(c.total) and c.is_called(RATIO_WORDS) and not c.is_key
        ]

    @cached_property
    def money(self) -> list[Column]:
        return [
            c
            for c in self.amounts
            if (c.is_called(MONEY_WORDS) or c.family != "integer")
            and not c.is_called(f"{RATIO_WORDS}|{COUNT_WORDS}")
        ]


def request(node: Node, partition: str | None) -> Json:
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
