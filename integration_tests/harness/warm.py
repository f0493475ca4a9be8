"""Imported once by the process that programs.py forks from. It fills dbt's own Jinja caches,
which are keyed by a macro's text, and connects to nothing."""

import gc
import importlib
import json
import os
import pkgutil
import tempfile
from unittest import mock

import dbt.task.build
import dbt.task.list
import dbt.task.run_operation  # noqa: F401
import pandas  # noqa: F401
from dbt.artifacts.resources.v1.config import Hook
from dbt.cli.main import dbtRunner
from dbt.task.test import TestResultData
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients import agate_helper
from dbt_common.clients.jinja import template_cache
from dbt_common.tests import enable_test_caching

import tidegauge.cli
import tidegauge.commands
from harness import audit
from harness.engines import ENGINE, LIVE
from harness.project import Project, declare

if ENGINE in audit.LISTS and not LIVE:
    audit.install(ENGINE)
elif ENGINE == "databricks" and not LIVE:
    from harness import databricks

    databricks.install()

if ENGINE == "snowflake" and not LIVE:
    from snowflake.connector import network

    # The stand-in answers some SQL errors with a 500, which the driver would retry for ever.
    network.is_retryable_http_code = lambda code: False
elif ENGINE == "redshift" and not LIVE:
    from dbt.adapters.redshift.relation import RedshiftRelation

    # Unlike Redshift, PostgreSQL 15 needs a name for the subquery that `--empty` makes of a table.
    RedshiftRelation._render_subquery_alias = lambda self, namespace: f" {namespace}_{self.table}"

# The same text, from the encoder that is written in C. dbt writes a manifest twice a run.
json.dump = lambda value, file, **options: file.write(json.dumps(value, **options))
# dbt would look at every module's file, to name one in a warning about an adapter's flag.
BehaviorFlagRendered._default_source = staticmethod(lambda: "the adapter")

if "PYTEST_CURRENT_TEST" in os.environ:
    from harness import shortcuts  # noqa: F401

enable_test_caching()
with tempfile.TemporaryDirectory() as folder:
    # dbt compiles the code that checks and writes each kind of node when it first meets one.
    project = Project(folder)
    project.models(orders="select 1 as id")
    project.test_models(orders=[declare("volume", "whole", {"severity": "warn"})])
    project.test_sources(events=[declare("volume", timestamp_column="at")])
    with mock.patch.dict(os.environ, project.environment()):
        for _ in "in full", "from the saved parse":
            # The static parser would start threads, which a fork would wait on for ever.
            quiet = "--no-static-parser", "--log-level=none", "--log-level-file=none"
            parsed = dbtRunner().invoke(["parse", f"--project-dir={folder}", *quiet])
    assert parsed.success, parsed.exception
    for macro in parsed.result.macros.values():
        template_cache.get_node_template(macro)
for command in pkgutil.iter_modules(tidegauge.commands.__path__):
    importlib.import_module(f"tidegauge.commands.{command.name}")
Hook.json_schema(), TestResultData.json_schema()
agate_helper.build_type_tester([])  # loads a locale
gc.freeze()
