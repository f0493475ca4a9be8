"""The dbt package: the copy that this distribution bundles, and a project's own."""

import re
import shutil
from collections.abc import Sequence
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


def install(project: Path, only: Sequence[str] = ()) -> None:
    """Put the bundled package where `dbt deps` would, with the command's own macros too. dbt takes
    seconds to parse it all, so `only` can name the macros that will be called."""
    folder, settings = project / "dbt_packages" / "tidegauge", {"name": "tidegauge"}
    if only:
        (folder / "macros").mkdir(parents=True)
        (folder / "macros/called.sql").write_text(_with_callees(only), encoding="utf-8")
    else:
        settings = read_settings(bundled())
        del settings["macro-paths"]
        for part in "macros", "models", "tests":
            shutil.copytree(bundled() / part, folder / part)
    (folder / "dbt_project.yml").write_text(yaml.safe_dump(settings), encoding="utf-8")


def _with_callees(entries: Sequence[str]) -> str:
    """The text of those macros and of all that they call. A name such as duckdb__delete is called
    through dispatch, so each of those is kept."""
    texts: dict[str, str] = {}
    for file in (bundled() / "macros").rglob("*.sql"):
        found = re.finditer(r"{% macro (\w+).*?{% endmacro %}", file.read_text("utf-8"), re.S)
        texts |= {macro[1]: macro[0] for macro in found}
    needed = [*entries, *(name for name in texts if "__" in name)]
    for name in needed:
        needed += set(re.findall(r"tidegauge\.(\w+)", texts[name])) & texts.keys() - set(needed)
    return "\n".join(texts[name] for name in needed)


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
