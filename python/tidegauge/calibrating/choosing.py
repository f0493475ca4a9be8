"""Which tables deserve tests: those that people read, and those on the way to them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tidegauge.artifacts.manifest import Manifest
from tidegauge.artifacts.nodes import Node
from tidegauge.calibrating import figures, models, suggestions
from tidegauge.calibrating.profiles import UNIQUE_SHARE, Profile
from tidegauge.calibrating.suggestions import FEWEST_ROWS, Suggestion
from tidegauge.calibrating.trials import Trial
from tidegauge.project.declarations import Declarations
from tidegauge.project.semantics import metrics_by_table

CALENDAR = r"spine|(^|_)calendar$|^((dim|util|all)_)?(dates?|days|weeks|months)$"
NO_MART = r"(^|/)(stg|staging|base|int|intermediate|tmp|utils?)[_/]"
MART = "it is a mart: no other model reads it"
NAMED_TABLE = r"from\s+([^\s(]+\.\W?\w+|read_\w+)"
PRICE_LIST = r"price|cost|tariff"
LIFETIME = r"(^|_)(first|last|latest|most_recent)_"


class Chooser:
    """With `is_selected` the user named the tables, so more of them are worth a test."""

    def __init__(self, manifest: Manifest, is_selected: bool = False) -> None:
        self.declared = Declarations(manifest)
        self._metrics = metrics_by_table(manifest)
        self._is_selected = is_selected

    def why_needless(self, node: Node) -> str | None:
        """Why a table is not even profiled."""
        if node.resource_type == "model" and re.search(CALENDAR, node.name.lower()):
            return "a calendar"
        is_asked_for = self._is_selected and node.materialized != "view"
        is_wanted = is_asked_for or self._why_read(node)
        if models.only_passes_rows(node) and not is_wanted:
            return "only passes rows on"
        return None

    def choose(
        self, nodes: Sequence[Node], profiles: Mapping[str, Profile]
    ) -> tuple[list[Trial], dict[str, str]]:
        """What to try, and why each of the other tables gets nothing."""
        profiles = {
            id_: replace(profile, is_fixed=self._never_gets_rows(id_, profile))
            for id_, profile in profiles.items()
        }
        trials, why_none = [], {}
        for node in nodes:
            if not (profile := profiles.get(node.unique_id)):
                why_none[node.unique_id] = "empty or not built"
                continue
            own = list(self._for_table(node, profile, profiles))
            for one in own:
                theirs = profiles[one.to.unique_id].partition if one.to else None
                trials.append(Trial(node, one, profile.partition or theirs))
            if not own:
                why_none[node.unique_id] = "static" if profile.is_static else "too little to go by"
        return trials, why_none

    def _why_read(self, node: Node) -> str | None:
        """Why people are thought to read a model directly, if they are."""
        if node.resource_type != "model":
            return None
        if node.unique_id in self._metrics:
            return "the project declares metrics on it"
        if self.declared.is_exposed(node):
            return "an exposure reads it"
        is_staging = re.search(NO_MART, node.original_file_path.lower().replace("\\", "/"))
        is_last = self.declared.tables_above(node) and not self.declared.tables_below(node)
        return MART if is_last and not is_staging else None

    def _never_gets_rows(self, id_: str, profile: Profile) -> bool:
        """No rows arrive in a seed. Nor do they in a model that reads no table, if it has no
        current time or has one row for each day."""
        node = self.declared.manifest.nodes[id_]
        if node.resource_type != "model":
            return node.resource_type == "seed"
        if node.parents or models.sql_has(node, NAMED_TABLE):
            return False
        return not profile.times or any(
            c.days >= UNIQUE_SHARE * profile.rows for c in profile.columns
        )

    def _for_table(
        self, node: Node, profile: Profile, profiles: Mapping[str, Profile]
    ) -> Iterator[Suggestion]:
        if node.resource_type == "snapshot":
            yield figures.for_snapshot(node)
        elif above := self.declared.tables_above(node):
            parents = [(n, profiles[n.unique_id]) for n in above if n.unique_id in profiles]
            yield from self._for_model(node, profile, parents)
        else:
            yield from self._for_entry_point(node, profile)

    def _for_entry_point(self, node: Node, profile: Profile) -> Iterator[Suggestion]:
        if profile.rows < FEWEST_ROWS or profile.is_static:
            names = " ".join([node.name, *(c.name for c in profile.money)]).lower()
            if self._is_selected or not profile.is_static or re.search(PRICE_LIST, names):
                yield suggestions.whole_table_check(profile)
            return
        read = list(self._figures(node, profile))
        key = profile.key(node.name)
        yield from read
        for one in suggestions.where_data_enters(profile, key):
            if not (read and one.test == "metrics"):
                yield one
        if key and not self._has_tested_key(node):
            yield Suggestion("unique", {"column_name": key.name}, "it is unique today")

    def _has_tested_key(self, node: Node) -> bool:
        """On the table, or on a model that passes its rows on."""
        below = filter(models.only_passes_rows, self.declared.tables_below(node))
        return bool(self.declared.tested_key_of(node)) or any(map(self._has_tested_key, below))

    def _for_model(
        self, node: Node, profile: Profile, parents: Sequence[tuple[Node, Profile]]
    ) -> Iterator[Suggestion]:
        # A mart of a few rows is judged by all the rows that it sums up.
        is_grouped = models.sql_has(node, models.GROUPING)
        evidence = max([profile.rows, *(theirs.rows for _, theirs in parents if is_grouped)])
        # A row that sums up a customer's life keeps changing, so it belongs to no day.
        sums_up_lives = is_grouped and any(
            c.hours and c.is_called(LIFETIME) for c in profile.columns
        )
        if evidence < FEWEST_ROWS or sums_up_lives:
            profile = replace(profile, is_fixed=True)
        is_spare = evidence < FEWEST_ROWS and self._is_spare_copy(node)
        read = [] if is_spare else list(self._figures(node, profile))
        yield from read
        if evidence < FEWEST_ROWS:
            if self._is_selected and not read:
                yield suggestions.whole_table_check(profile)
            return
        is_worth_counting = node.is_incremental or self._is_selected or self._why_read(node)
        last = suggestions.rows_of_model(profile) if is_worth_counting else None
        # A snapshot gains a row at each change, so nothing keeps agreeing with it.
        parents = [
            (parent, theirs)
            for parent, theirs in parents
            if theirs.rows >= FEWEST_ROWS and not self._holds_versions(parent)
        ]
        if parents:
            yield from models.against_parent(node, profile, parents, last)
        elif last:
            yield last

    def _is_spare_copy(self, node: Node) -> bool:
        """Whether it is not known to be read, and passes on rows that reach other models too."""
        is_copy = self._why_read(node) == MART and models.only_passes_rows(node)
        above = self.declared.tables_above(node)
        return is_copy and any(self.declared.tables_below(one)[1:] for one in above)

    def _holds_versions(self, node: Node) -> bool:
        above = self.declared.tables_above(node) if models.only_passes_rows(node) else []
        return node.resource_type == "snapshot" or any(map(self._holds_versions, above))

    def _figures(self, node: Node, profile: Profile) -> Iterator[Suggestion]:
        if reason := self._why_read(node):
            metrics = self._metrics.get(node.unique_id, [])
            is_grouped = models.sql_has(node, models.GROUPING)
            yield from figures.for_readers(profile, metrics, is_grouped, reason)
