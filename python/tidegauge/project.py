"""A user's dbt project, and the ways in which the command reaches into it."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tidegauge import dbt, package
from tidegauge.dbt import Json
from tidegauge.errors import CannotRun


@dataclass
class Project:
    """The options mean what dbt's own do. dbt's artifacts and logs go to a private folder."""

    project_dir: str | Path | None = None
    profiles_dir: str | Path | None = None
    target: str | None = None
    vars: str | None = None
    select: Sequence[str] = ()
    _private: tempfile.TemporaryDirectory[str] = field(
        default_factory=lambda: tempfile.TemporaryDirectory(prefix="tidegauge-"), repr=False
    )

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self._private.cleanup()

    @cached_property
    def folder(self) -> Path | None:
        given = self.project_dir or os.environ.get("DBT_PROJECT_DIR")
        places = [Path(given).resolve()] if given else [Path.cwd(), *Path.cwd().parents]
        return next((place for place in places if (place / "dbt_project.yml").is_file()), None)

    @property
    def root(self) -> Path:
        if not self.folder:
            place = self.project_dir or "this folder or above it"
            raise CannotRun(f"no dbt_project.yml in {place}; name a project with --project-dir")
        return self.folder

    @cached_property
    def settings(self) -> dict[str, Any]:
        return package.read_settings(self.root)

    @property
    def target_path(self) -> Path:
        configured = os.environ.get("DBT_TARGET_PATH") or self.settings.get("target-path")
        return self.root / (configured or "target")

    def require_package(self) -> None:
        packages = self.settings.get("packages-install-path", "dbt_packages")
        if "{{" not in packages:  # only dbt can render that, and it will say if it is missing
            package.require_same_version(self.root / packages)

    def ask(self, task: Json, env: Mapping[str, str] | None = None) -> Iterator[Json]:
        """Have each selected test of the task's `kinds` answer it (macros/testing/task.sql)."""
        selectors = [
            f"{selector}test_name:{kind}"
            for selector in [f"{word}," for word in self._selectors] or [""]
            for kind in task["kinds"]
        ]
        args = ["compile", *self._in_project(), "--indirect-selection", "eager", "--select"]
        return dbt.answers([*args, *selectors], {**(env or {}), "TIDEGAUGE_TASK": json.dumps(task)})

    def nodes(self, *kinds: str, required: bool = True) -> list[Json]:
        """The selected nodes of these resource types."""
        keys = "unique_id name resource_type source_name version database schema alias identifier"
        args = ["ls", *self._in_project(), "--output", "json", "--resource-type", *kinds]
        args += ["--output-keys", *keys.split(), "relation_name", "package_name"]
        args += ["--select", *self._selectors] if self.select else []
        printed = (e["info"]["msg"] for e in dbt.events(args, {}) if "info" in e)
        found = [json.loads(line) for line in printed if line.startswith("{")]
        if self.select and required and not found:
            raise CannotRun(f"--select {' '.join(self._selectors)} matches no table")
        return found

    def selected_ids(self, required: bool = True) -> list[str] | None:
        """The ids of the tables that --select names, or None without it."""
        if not self.select:
            return None
        nodes = self.nodes("model", "seed", "snapshot", "source", required=required)
        return [node["unique_id"] for node in nodes]

    def operate(self, operation: str, **payload: Any) -> list[Json]:
        """Run one of the package's operations (macros/operations) and return its answers."""
        args = self.scratch({"tidegauge_payload": json.dumps(payload)})
        return list(dbt.answers(["run-operation", f"tidegauge._{operation}", *args], {}))

    def scratch(self, variables: Json, models: Mapping[str, str] | None = None) -> list[str]:
        """dbt's options for a project with this one's profile, vars and macros, but none of its
        models or hooks. It parses quickly, and a var in it can hold more than a command line."""
        self.require_package()
        folder = Path(tempfile.mkdtemp(dir=self._private.name))
        package.install(folder)
        for index, path in enumerate(self.settings.get("macro-paths", ["macros"])):
            if (self.root / path).is_dir():
                shutil.copytree(self.root / path, folder / "macros" / str(index))
        (folder / "models").mkdir()
        for name, text in (models or {}).items():
            (folder / "models" / name).write_text(text, encoding="utf-8")

        kept = ("name", "profile", "quoting", "flags")
        settings = {key: self.settings[key] for key in kept if key in self.settings}
        settings["vars"] = {**(self.settings.get("vars") or {}), **variables}
        settings["dispatch"] = [
            rule
            for rule in self.settings.get("dispatch", [])
            if rule["macro_namespace"] == "tidegauge"
        ]
        text = json.dumps(settings, default=str, ensure_ascii=False)
        (folder / "dbt_project.yml").write_text(text, encoding="utf-8")
        return self._options(folder, folder / "target")

    @property
    def _selectors(self) -> list[str]:
        return " ".join(self.select).split()

    def _in_project(self) -> list[str]:
        self.require_package()
        private = Path(self._private.name) / "target"
        parsed = self.target_path / "partial_parse.msgpack"
        if not private.exists() and parsed.is_file():
            private.mkdir()
            shutil.copy(parsed, private)
        return self._options(self.root, private)

    def _options(self, folder: Path, target_path: Path) -> list[str]:
        options = {
            "--project-dir": folder,
            "--profiles-dir": self.profiles_dir,
            "--target": self.target,
            "--vars": self.vars,
            "--target-path": target_path,
            "--log-path": target_path,
        }
        return ["--no-write-json", *(f"{name}={value}" for name, value in options.items() if value)]
