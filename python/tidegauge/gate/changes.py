"""Which builds changed a model's SQL, or refreshed it in full."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.rows import Run
from tidegauge.gate.streaks import Streak
from tidegauge.text.display import minute
from tidegauge.text.times import DAY


@dataclass(frozen=True)
class Change:
    """A build that changed a model's `sql`, or was a `full_refresh`. `at` is on the tests' clock.
    `started`, and `rebuilt` for the model's next build, are real times."""

    node_id: str
    kind: str
    at: float
    started: float = 0
    rebuilt: float = math.inf

    @property
    def sentence(self) -> str:
        name = name_of(self.node_id)
        what = f"The SQL of {name} changed" if self.kind == "sql" else f"{name} was fully refreshed"
        return f"{what} just before, on {minute(self.at)}."


def changes_in(runs: Sequence[Run], is_incremental: bool) -> Iterator[Change]:
    """From one model's runs, oldest first."""
    recompiled = _recompiled(runs, is_incremental)
    for at, run in enumerate(runs):
        previous = runs[at - 1].raw_sql if at else ""
        is_edited = previous and run.raw_sql and previous != run.raw_sql
        kind = "sql" if is_edited or at in recompiled else "full_refresh" if run.is_refresh else ""
        if kind:
            rebuilt = runs[at + 1].start_time if at + 1 < len(runs) else math.inf
            yield Change(run.pipeline_name, kind, run.measured_at, run.start_time, rebuilt)


def _recompiled(runs: Sequence[Run], is_incremental: bool) -> list[int]:
    """The positions of the runs whose compiled SQL changed while the written SQL did not, as after
    a change in a macro. SQL that compiles differently every time has no such changes."""
    latest: dict[bool, Run] = {}
    differing, has_repeated = [], False
    for at, run in enumerate(runs):
        # An incremental model's first build compiles as a full refresh does.
        is_whole = run.is_refresh or (is_incremental and at == 0)
        previous = latest.get(is_whole)
        if run.compiled_sql:
            latest[is_whole] = run
        if previous and run.compiled_sql and previous.raw_sql == run.raw_sql:
            has_repeated |= previous.compiled_sql == run.compiled_sql
            differing += [at] * (previous.compiled_sql != run.compiled_sql)
    return differing if has_repeated or len(differing) < 2 else []


def just_before(streak: Streak, changes: Iterable[Change], has_passes: bool) -> list[Change]:
    """The changes between a streak's last pass and its first flag. The store lacks most passes of
    other packages' tests, so for those it takes each model's newest build of the last day."""
    first, passed = streak.first, streak.before.at if streak.before else -math.inf
    between = [one for one in changes if passed < one.started <= first.at]
    if has_passes:
        return between if streak.before else []
    return [one for one in between if one.rebuilt > first.at and first.clock - one.at <= DAY]
