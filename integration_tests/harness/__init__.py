"""Real dbt on a real database, for the tests and the benchmarks."""

from harness.cases import CLOCK, YESTERDAY, Case, Table, case, cases, daily
from harness.project import ROOT, Project, declare

__all__ = [
    "CLOCK",
    "ROOT",
    "YESTERDAY",
    "Case",
    "Project",
    "Table",
    "case",
    "cases",
    "daily",
    "declare",
]
