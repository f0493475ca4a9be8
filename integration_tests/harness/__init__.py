"""Real dbt on a real database, for the tests and the benchmarks."""

from harness.cases import CLOCK, YESTERDAY, Case, Table, case, cases, daily
from harness.project import ROOT, Project, declare

ONCE = "it does not depend on the engine, or is about DuckDB's own files"

__all__ = [
    "CLOCK",
    "ONCE",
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
