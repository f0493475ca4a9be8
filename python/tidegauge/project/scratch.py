"""A project with the user's profile, vars and macros, but none of their models or hooks. It
parses quickly, and a var in it can hold more than a command line."""

import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from tidegauge.project import package
from tidegauge.project.project import Project
from tidegauge.text import Json

KEPT = ("name", "profile", "quoting", "dispatch", "query-comment")


def create(project: Project, files: Mapping[str, str], only: Sequence[str] = ()) -> Path:
    """With `only` some of our macros and those that they call, or else the whole package."""
    project.require_package()
    folder = Path(tempfile.mkdtemp(dir=project.private))
    package.install(folder, only)
    for found in project.packages.glob("*/dbt_project.yml") if project.packages else []:
        if found.parent.name != "tidegauge":
            other = package.read_settings(found.parent)
            copy = folder / "dbt_packages" / found.parent.name
            _copy_macros(found.parent, other, copy)
            _write_settings(copy, {"name": other["name"], "vars": other.get("vars") or {}})

    # dbt 1.12 wants as many packages declared as there are installed.
    installed = sorted((folder / "dbt_packages").iterdir())
    package.declare(folder, *(path.relative_to(folder) for path in installed))

    _copy_macros(project.root, project.settings, folder)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    set_vars(project, folder, {})
    return folder


def set_vars(project: Project, folder: Path, variables: Json) -> None:
    """Give a scratch project the user's settings and vars, and these `variables`."""
    given, root = project.settings, project.root
    settings = {key: given[key] for key in KEPT if key in given}
    flags = given.get("flags") or {}
    settings["flags"] = {name: flags[name] for name in flags if not name.startswith("warn_error")}
    in_file = package.read_settings(root, "vars.yml") if (root / "vars.yml").is_file() else {}
    declared = {**(given.get("vars") or {}), **(in_file.get("vars") or {})}
    # Those under the project's name must reach the package's model, which renders tests' arguments.
    own = declared.get(given.get("name"))
    settings["vars"] = {**declared, **(own if isinstance(own, dict) else {}), **variables}
    _write_settings(folder, settings)


def _copy_macros(source: Path, settings: Json, folder: Path) -> None:
    """Their SQL alone: the YAML beside it may need the project's docs."""
    for index, path in enumerate(settings.get("macro-paths", ["macros"])):
        for file in (source / path).rglob("*.sql"):
            copy = folder / "macros" / str(index) / file.relative_to(source / path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _write_settings(folder: Path, settings: Json) -> None:
    """As JSON, which is quick to write. It leaves out the entries of a var whose keys are dates."""
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(settings, default=str, ensure_ascii=False, skipkeys=True)
    (folder / "dbt_project.yml").write_text(text, encoding="utf-8")


def with_vars(project: Project, ours: Json) -> str:
    """The text of --vars with some of our vars replaced, which there outrank all others."""
    own = {f"tidegauge_{name}": value for name, value in ours.items()}
    return json.dumps(project.given_vars | own, default=str, skipkeys=True)
