"""A stand-in for the program `dbt`, for the tests that are marked `stand_in`.

It reads a project's files and writes dbt's artifacts, in this process and in a sixth of the time.
The macros, their SQL and the command are the real ones. It plays only what is plain, and raises
NotImplementedError for the rest. The same tests meet real dbt on every other target, and on this
one with REAL_DBT=1.
"""

import contextlib
import os
from types import SimpleNamespace
from unittest import mock

import duckdb

from harness.engines.local import DuckDB
from harness.standin.invocation import Invocation
from tidegauge import cli
from tidegauge.project import process


class InMemory(DuckDB):
    """`sent` are the statements of the last invocation, by node."""

    def __init__(self, folder):
        super().__init__(folder)
        self.database, self.sent = duckdb.connect(config={"threads": 1, "temp_directory": ""}), {}
        self.database.execute("attach ':memory:' as warehouse")

    def connect(self):
        return self.database.cursor().execute("use warehouse")

    def sql(self, *statements):
        with self.connect() as cursor:
            for statement in statements:
                cursor.execute(statement)
            names = [column[0] for column in cursor.description or []]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def run(program, args, engine, env, out, err):
    """As programs.start, but it has ended when this returns."""

    def dbt(_, args, env, parse):
        code, messages = Invocation(engine, args, env).run()
        return code, process._messages(f"00:00:00  {text}\n" for text in messages)

    with contextlib.ExitStack() as stack:
        stack.callback(os.chdir, os.getcwd())
        os.chdir(engine.folder)
        stack.enter_context(mock.patch.dict(os.environ, env))
        files = {path: stack.enter_context(open(path, "w")) for path in {out, err}}
        if program == "dbt":
            code, messages = Invocation(engine, args, os.environ).run()
            print(*messages, sep="\n", file=files[out])
        else:
            stack.enter_context(mock.patch.object(process._Dbt, "run", dbt))
            stack.enter_context(contextlib.redirect_stdout(files[out]))
            stack.enter_context(contextlib.redirect_stderr(files[err]))
            try:
                code = cli.main(args)
            except SystemExit as stop:
                code = stop.code
    return SimpleNamespace(wait=lambda: code)
