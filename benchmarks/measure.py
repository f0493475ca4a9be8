"""What the benchmarks share: a throwaway project, paired timing and the table of results."""

import contextlib
import statistics
import tempfile
import time

from tabulate import tabulate

from harness import Project


@contextlib.contextmanager
def scratch(**options):
    with tempfile.TemporaryDirectory() as folder:
        yield Project(folder, **options)


def paired(jobs, rounds=5):
    """Each job's median seconds. The jobs take turns, so that all meet the same machine."""
    seconds = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def query_times(project, statements, rounds=5):
    """Median seconds of each list of statements, run straight on the database."""
    with contextlib.closing(project.engine.connect()) as connection:
        cursor = connection.cursor()

        def job(listed):
            return lambda: [(cursor.execute(sql), cursor.fetchall()) for sql in listed]

        return paired({name: job(listed) for name, listed in statements.items()}, rounds)


def shell(project, program, *args, at=None, code=0):
    """A job that runs a program from its start, as a user would."""

    def job():
        process = project.start(program, *args, at=at)
        output = process.communicate()
        assert process.returncode == code, output

    return job


def ratio(what, seconds, one, other, target):
    a, b = seconds[one], seconds[other]
    return [what, f"{a:.3g} s / {b:.3g} s", f"{a / b:.2f}", target]


def show(title, rows, headers=("", "seconds", "ratio", "target")):
    print(f"\n{title}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}", flush=True)
