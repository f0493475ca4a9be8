"""Which builds changed a model's SQL, or refreshed it in full."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.records import Run
from tidegauge.gate.streaks import DAY, Streak
from tidegauge.text.display import minute


@dataclass(frozen=True)
class Change:
    """Of the `kind` sql or full_refresh, `at` the tests' clock. Its build `started` at a real
    time, and the model was next `rebuilt` at another."""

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
        previous = runs[at - 1].written if at else None
        is_edited = previous and run.written and previous != run.written
        kind = "sql" if is_edited or at in recompiled else "full_refresh" if run.is_refresh else ""
        if kind:
            rebuilt = runs[at + 1].started if at + 1 < len(runs) else math.inf
            yield Change(run.node_id, kind, run.clock, run.started, rebuilt)


def _recompiled(runs: Sequence[Run], is_incremental: bool) -> list[int]:
    """The positions of the runs whose compiled SQL alone differs from the last comparable run's,
    as after a change in a macro. None if it has differed every time, and more than once."""
    latest: dict[bool, Run] = {}
    differing, has_repeated = [], False
    for at, run in enumerate(runs):
        # An incremental model's first build compiles as a full refresh does.
        is_whole = run.is_refresh or (is_incremental and at == 0)
        previous = latest.get(is_whole)
        if run.compiled:
            latest[is_whole] = run
        if previous and run.compiled and previous.written == run.written:
            has_repeated |= previous.compiled == run.compiled
            differing += [at] * (previous.compiled != run.compiled)
    return differing if has_repeated or len(differing) < 2 else []


def just_before(streak: Streak, changes: Iterable[Change], has_passes: bool) -> list[Change]:
    """Those between its last pass and its first flag. The store lacks most passes of others'
    tests, so for those it gives each model's newest build of the day before."""
    first, passed = streak.first, streak.before.at if streak.before else -math.inf
    between = [one for one in changes if passed < one.started <= first.at]
    if has_passes:
        return between if streak.before else []
    return [one for one in between if one.rebuilt > first.at and first.clock - one.at <= DAY]
