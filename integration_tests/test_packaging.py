"""Installing from outside the checkout, as a user would."""

import os
import shutil
import subprocess
import sys

import pytest

from harness import CLOCK, ONCE, ROOT, Project, Table, daily, declare

pytestmark = pytest.mark.only("duckdb", reason=ONCE)


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "-b", "main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-m",
        "all",
        cwd=folder,
    )
    return folder


def test_a_new_project_gets_the_package_from_git(repository, tmp_path):
    project = Project(tmp_path, package=False)
    project.write(
        "packages.yml",
        {"packages": [{"git": repository.as_uri(), "revision": "main", "warn-unpinned": False}]},
    )
    project.models(
        invoices=Table("n integer", [1, 3]),
        dropped=daily([100] * 20 + [88]),
        doubled=daily([100] * 20 + [200]),
    )
    volume = [declare("volume", timestamp_column="created_at")]
    project.test_models(
        invoices=[declare("has_no_sequence_gaps", column_name="n")], dropped=volume, doubled=volume
    )
    output = (
        project.dbt("deps").output
        + (built := project.dbt("build", "--show-all-deprecations", at=CLOCK, code=1)).output
    )
    assert "deprecat" not in output.lower() and "[WARNING]" not in output
    assert built.said == [
        "FAIL invoices.n: 2 is missing, between 1 and 3.",
        "FAIL doubled: 200 rows on Tue 2024-03-12, expected 100 (normal: 90 to 109); 100% high.",
        "WARN dropped: 88 rows on Tue 2024-03-12, expected 100 (normal: 90 to 109); 12% low.",
    ]


@pytest.mark.packaging
@pytest.mark.without("dbt2", reason="it installs a dbt of its own")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_from_a_clean_install(repository, tmp_path, origin):
    # Older pips refuse a git URL that has no host.
    url = repository.as_uri().replace("file://", "git+file://localhost")
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, repository, cwd=tmp_path)
        url = next(tmp_path.glob("*.whl")).as_uri()
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "pip", "install", f"dbt-tidegauge[duckdb] @ {url}", cwd=tmp_path)
    assert "61 rows on Sat 2013-02-09" in run(programs / "tidegauge", "demo", cwd=tmp_path)
    assert (tmp_path / "tidegauge-demo/tidegauge-report.html").stat().st_size > 50_000
