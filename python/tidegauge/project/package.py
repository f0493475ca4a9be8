"""The dbt package: the copy that this distribution bundles, and a project's own."""

import shutil
from pathlib import Path
from typing import Any

import yaml

from tidegauge import __version__
from tidegauge.text.errors import CannotRun


def bundled() -> Path:
    """The package inside the wheel, or the checkout that this file is part of."""
    here = Path(__file__).resolve().parents[1]
    return here / "dbt_package" if (here / "dbt_package").is_dir() else here.parents[1]


def declare(project: Path, *folders: Path) -> None:
    declared = yaml.safe_dump({"packages": [{"local": str(folder)} for folder in folders]})
    (project / "packages.yml").write_text(declared, encoding="utf-8")


def install(project: Path) -> None:
    """Put the bundled package where `dbt deps` would."""
    folder = project / "dbt_packages" / "tidegauge"
    for part in "macros", "models", "tests":
        shutil.copytree(bundled() / part, folder / part)
    shutil.copy(bundled() / "dbt_project.yml", folder)


def read_settings(folder: Path, name: str = "dbt_project.yml") -> dict[str, Any]:
    """A project's YAML file, as written."""
    file = folder / name
    try:
        settings = yaml.safe_load(file.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise CannotRun(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise CannotRun(f"{file} does not describe a dbt project")
    return settings


def require_same_version(packages: Path) -> None:
    """The command and the macros speak a private protocol, so they must be one release."""
    folder = packages / "tidegauge"
    if not (folder / "dbt_project.yml").is_file():
        raise CannotRun(
            f"the tidegauge dbt package is not in {packages};"
            " add it to packages.yml and run `dbt deps`"
        )
    version = read_settings(folder).get("version")
    if version != __version__:
        raise CannotRun(
            f"the project has version {version} of the dbt package, and this command is"
            f" {__version__}; set the same revision in packages.yml and run `dbt deps`,"
            f" or install dbt-tidegauge {version}"
        )
