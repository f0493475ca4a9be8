"""Installing from outside the checkout, as a user would."""

import os
import shutil
import subprocess
import sys
import zipfile
from email import message_from_bytes

import pytest
from packaging.requirements import Requirement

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


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, repository, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.mark.packaging
@pytest.mark.without("dbt2", reason="it installs a dbt of its own")
def test_the_demo_runs_from_a_clean_install_of_the_wheel(wheel, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    wanted = f"dbt-tidegauge[duckdb] @ {wheel.as_uri()}"
    core = "dbt-core<1.12"  # later ones download a parser while they install
    run(sys.executable, "-m", "uv", "pip", "install", "--python", "env", wanted, core, cwd=tmp_path)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    assert "61 rows on Sat 2013-02-09" in run(programs / "tidegauge", "demo", cwd=tmp_path)
    assert (tmp_path / "tidegauge-demo/tidegauge-report.html").stat().st_size > 50_000


@pytest.mark.packaging
@pytest.mark.without("dbt2", reason="it does not depend on the version of dbt")
def test_no_extra_would_downgrade_dbt(wheel):
    with zipfile.ZipFile(wheel) as files:
        [name] = [name for name in files.namelist() if name.endswith("/METADATA")]
        needs = message_from_bytes(files.read(name)).get_all("Requires-Dist")
    of_dbt = [one for one in map(Requirement, needs) if one.name.startswith("dbt-")]
    assert {limit.operator for one in of_dbt for limit in one.specifier} == {">="}


@pytest.mark.packaging
@pytest.mark.without("dbt2", reason="it does not depend on the version of dbt")
def test_pip_installs_the_wheels_files_from_git(repository, wheel, tmp_path):
    # Older pips refuse a git URL that has no host.
    url = repository.as_uri().replace("file://", "git+file://localhost")
    options = ["--no-deps", "--no-compile", "--target", tmp_path]
    run(sys.executable, "-m", "pip", "install", *options, f"dbt-tidegauge @ {url}", cwd=tmp_path)
    with zipfile.ZipFile(wheel) as files:
        packed = {
            name: files.read(name) for name in files.namelist() if name.startswith("tidegauge/")
        }
    assert "tidegauge/cli.py" in packed
    assert {name: (tmp_path / name).read_bytes() for name in packed} == packed
