"""tidegauge demo: a small dbt project over real flights, and what tidegauge finds in it."""

import os
import shlex
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

import yaml

from tidegauge.artifacts.invocation import Invocation, status_of
from tidegauge.commands import report
from tidegauge.project import package, process
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun

TEMPLATE = Path(__file__).resolve().parents[1] / "demo_project"
MARKER = ".tidegauge-demo"
CALM_MORNING = "{tidegauge_as_of: '2013-02-08 06:00:00-05:00'}"
BLIZZARD = ("149 rows on Fri 2013-02-08", "61 rows on Sat 2013-02-09")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "dir",
        nargs="?",
        type=Path,
        default="tidegauge-demo",
        metavar="DIR",
        help="where to build it (default: %(default)s)",
    )


def run(_: Project, args: Namespace) -> int:
    folder = args.dir.resolve()
    os.environ["DO_NOT_TRACK"] = "1"
    for name in list(os.environ):
        if name.startswith("DBT_"):  # they are meant for the user's own project
            del os.environ[name]
    dbt = process.find_dbt()
    create(folder)

    print("This dbt project holds LaGuardia's real flights of 2013. No test in it has a threshold.")
    print("\nFriday 8 February is an ordinary morning.")
    print("$ dbt build     # with the clock at Friday, 06:00", flush=True)
    _build(folder, "--vars", CALM_MORNING)
    print("\nThat afternoon a blizzard closes the airport. On Saturday a join also loses")
    print("one airline; that fault is planted.")
    print("$ dbt build     # with the clock at Sunday, 06:00", flush=True)
    said = _build(folder)
    if not all(sentence in said for sentence in BLIZZARD):
        raise CannotRun(
            f"the demo did not find the blizzard; run `dbt build` in {folder} to see why"
        )
    print("\nThe report shows each of those with its chart, and what to do about it.")
    print("$ tidegauge report", flush=True)
    with Project(folder, folder) as project:
        report.run(project, Namespace(output=folder / "tidegauge-report.html", backtest=False))

    print(f"\nThe project is in {folder}, and its tests are in models/schema.yml. Try next:")
    if shutil.which("dbt") != dbt:
        print(f'  export PATH={shlex.quote(os.path.dirname(dbt))}:"$PATH"')
    print(f"  cd {shlex.quote(str(folder))}")
    print("  tidegauge backtest --select departures")
    print("  tidegauge snooze --from 2013-02-08 --to 2013-02-09 --reason blizzard")
    print("  dbt test --select departures_volume")
    return 0


def create(folder: Path) -> None:
    try:
        import duckdb
    except ImportError:
        raise CannotRun(
            "the demo needs DuckDB; install dbt-tidegauge with its [duckdb] extra"
        ) from None
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise CannotRun(f"{folder} already holds other files; name a new or empty folder")
    shutil.rmtree(folder / "dbt_packages", ignore_errors=True)
    shutil.copytree(TEMPLATE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / MARKER).touch()
    package.declare(folder, package.bundled())
    package.install(folder)

    database = folder / "laguardia.duckdb"
    output = {"type": "duckdb", "path": str(database), "threads": 4}
    profiles = {"laguardia": {"target": "demo", "outputs": {"demo": output}}}
    (folder / "profiles.yml").write_text(yaml.safe_dump(profiles), encoding="utf-8")
    for old in folder.glob("laguardia.duckdb*"):
        old.unlink()
    with duckdb.connect(database) as connection:
        connection.execute(
            "create table schedule as select *,"
            " cast(scheduled_at - interval 5 hours as date) as local_day from read_csv(?)",
            [str(folder / "data" / "flights.csv.gz")],
        )


def _build(folder: Path, *options: str) -> str:
    """Print, and return, the lines in which tidegauge and dbt sum the build up."""
    args = ["build", f"--project-dir={folder}", f"--profiles-dir={folder}", *options]
    messages = process.run(args, fine=(0, 1))
    ours = (text for text in messages if text.startswith(("tidegauge ", "Done.", "Summary:")))
    said = "\n".join(text.partition("\n")[0] for text in ours)
    print(said, flush=True)
    results = folder / "target/run_results.json"
    if not results.is_file() or "error" in map(status_of, Invocation.read(results).results):
        raise CannotRun(f"the demo's build broke; run `dbt build` in {folder} to see why")
    return said
