"""Real dbt and the real command, without the seconds that each spends in starting.

Importing dbt and compiling the macros' Jinja is most of a short invocation. So each runs in a
process forked from one that has done both (warm.py). `Project.start` runs them from cold.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

from harness.engines import DBT_2

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["harness.warm"])
# The server is a new interpreter, which finds this folder only through the environment.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
)


def start(program, args, folder, env, out, err, own_session=False):
    """Start `dbt` or `tidegauge` with its output in two files. Its `wait` gives the exit code."""
    env = {**os.environ, **env}
    if DBT_2:  # a binary, which starts at once
        with open(out, "w") as output, open(err, "a") as errors:
            command = [Path(sys.executable).with_name(program), *args]
            errors.truncate(0)
            streams = {"stdout": output, "stderr": output if err == out else errors}
            return subprocess.Popen(
                command, cwd=folder, env=env, start_new_session=own_session, **streams
            )
    process = _Forked(target=_main, args=(program, args, folder, env, out, err, own_session))
    process.start()
    return process


def call(function, **arguments):
    """What a function of the Python package returns, with the dbt that it starts forked too.
    A dbt from cold would lack the connector that leads it to Databricks' stand-in."""
    if DBT_2:
        return function(**arguments)
    with ProcessPoolExecutor(1, PROCESSES) as pool:
        return pool.submit(_call, function, arguments).result()


def _call(function, arguments):
    with _forking_dbt():
        return function(**arguments)


class _Forked(PROCESSES.Process):
    def wait(self):
        self.join()
        return self.exitcode


def _main(program, args, folder, env, out, err, own_session):
    if own_session:
        os.setsid()
    gc.disable()  # the process is short-lived
    os.chdir(folder)
    for stream, path in (1, out), (2, err):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND), stream)
    os.environ.clear()
    os.environ.update(env)
    exec(env.get("RUN_FIRST", ""), {})  # a test's own change to dbt
    if program == "dbt":
        _dbt(args)
    else:
        _tidegauge(args, env.get("RELEASE_SOURCE", ""))


def _tidegauge(args, source):
    """`source` is the folder of an earlier release's Python, which then takes this one's place."""
    if source:
        sys.path.insert(0, source)
        for name in [name for name in sys.modules if name.partition(".")[0] == "tidegauge"]:
            del sys.modules[name]
    from tidegauge import cli

    assert cli.__file__.startswith(source), cli.__file__
    with _forking_dbt():
        sys.exit(cli.main(args))


def _forking_dbt():
    starts_dbt = sys.modules.get("tidegauge.project.process") or sys.modules["tidegauge.dbt"]
    return mock.patch.object(starts_dbt, "subprocess", mock.Mock(Popen=_ForkedDbt))


def _dbt(args):
    from dbt.cli.main import cli

    sys.argv = ["dbt", *args]
    cli()


class _ForkedDbt:
    """What the command uses of subprocess.Popen."""

    def __init__(self, command, env, **_):
        (reading, writing), (requests, asking) = os.pipe(), os.pipe()

        def child():
            os.close(asking)
            sys.stdin = os.fdopen(requests)
            os.dup2(writing, 1)
            os.dup2(writing, 2)
            os.environ.clear()
            os.environ.update(env)
            if command[-1].endswith("worker.py"):
                runpy.run_path(command[-1])["main"]()
            else:
                _dbt(command[1:])

        self.process = multiprocessing.get_context("fork").Process(target=child)
        self.process.start()
        os.close(writing)
        os.close(requests)
        self.stdout, self.stdin = os.fdopen(reading), os.fdopen(asking, "w")

    def wait(self):
        self.process.join()
        self.returncode = self.process.exitcode
        return self.returncode

    def communicate(self):
        self.stdin.close()
        self.stdout.read()
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.communicate()
