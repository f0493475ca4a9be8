"""A user's dbt project: where its parts are, and how dbt is pointed at it."""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from tidegauge.artifacts.manifest import Manifest
from tidegauge.artifacts.nodes import Node
from tidegauge.project import package, process
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun


def from_environment(name: str) -> str | None:
    """One of dbt's variables, under its newer name or its older."""
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


@dataclass
class Project:
    """The options mean what dbt's own do. dbt's artifacts and logs go to a `private` folder, which
    lasts as long as the `with` block."""

    project_dir: str | Path | None = None
    profiles_dir: str | Path | None = None
    target: str | None = None
    vars: str | None = None
    select: Sequence[str] = ()
    profile: str | None = None
    target_path: str | Path | None = None

    def __enter__(self) -> "Project":
        self._open = ExitStack()
        self.private = Path(self._open.enter_context(TemporaryDirectory(prefix="tidegauge-")))
        # The scratch projects that have been made for it, by the operations that each runs.
        self.scratches: dict[Sequence[str], Path] = {}
        self._open.enter_context(process.started_once())
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @cached_property
    def folder(self) -> Path | None:
        given = self.project_dir or from_environment("PROJECT_DIR")
        places = [Path(given).resolve()] if given else [Path.cwd(), *Path.cwd().parents]
        return next((place for place in places if (place / "dbt_project.yml").is_file()), None)

    @property
    def root(self) -> Path:
        if not self.folder:
            place = self.project_dir or "this folder or above it"
            raise CannotRun(f"no dbt_project.yml in {place}; name a project with --project-dir")
        return self.folder

    @cached_property
    def settings(self) -> Json:
        return package.read_settings(self.root)

    @property
    def given_vars(self) -> Json:
        try:
            return dict(yaml.safe_load(self.vars or "") or {})
        except (yaml.YAMLError, ValueError, TypeError):
            raise CannotRun("--vars must be a YAML mapping") from None

    @property
    def given_target_path(self) -> str | Path | None:
        return self.target_path or from_environment("TARGET_PATH")

    def artifacts_in(self, given: str | Path | None) -> Path:
        """Where dbt writes when it is `given` this target path, or none."""
        if not self.folder:
            return Path(given or "target")
        return self.root / (given or self.settings.get("target-path") or "target")

    @property
    def run_results(self) -> Path:
        """Where the user's own dbt, with these options, writes its results."""
        return self.artifacts_in(self.given_target_path) / "run_results.json"

    @property
    def log_file(self) -> Path:
        default = self.root / self.settings.get("log-path", "logs") if self.folder else "logs"
        return Path(from_environment("LOG_PATH") or default) / "dbt.log"

    @property
    def packages(self) -> Path | None:
        """None if only dbt can render the path; it will then say what is missing."""
        path: str = self.settings.get("packages-install-path", "dbt_packages")
        return None if "{{" in path else self.root / path

    @property
    def selectors(self) -> list[str]:
        return " ".join(self.select).split()

    def require_package(self) -> None:
        if self.packages:
            package.require_same_version(self.packages)

    def nodes(
        self, *kinds: str, required: bool = True, selected: bool = True, state: Path | None = None
    ) -> list[Node]:
        """The selected nodes of these resource types, as the manifest has them."""
        args = ["ls", *self.in_project(), "--output", "json", "--output-keys", "unique_id"]
        args += [f"--resource-type={kind}" for kind in kinds]
        args += ["--select", *self.selectors] if self.select and selected else []
        args += [f"--state={state}"] if state else []
        listed = re.findall(r'"unique_id": ?(".*?")', "\n".join(self.run(args)))
        logged = defaultdict(list)
        for id_, node in self.manifest().nodes.items():
            spellings = {json.dumps(id_), json.dumps(id_, ensure_ascii=False)}
            for spelling in spellings | set(map(process.as_logged, spellings)):
                logged[spelling].append(node)
        if any(len(logged[id_]) != listed.count(id_) for id_ in listed if "*****" in id_):
            raise CannotRun("a DBT_ENV_SECRET value hides which nodes dbt selected")
        if self.select and required and not listed:
            raise CannotRun(f"--select {' '.join(self.selectors)} matches no table")
        return [node for id_ in dict.fromkeys(listed) for node in logged[id_]]

    def manifest(self) -> Manifest:
        """What dbt parsed when it last ran in the project for us."""
        file = self.private / "target/manifest.json"
        if not file.is_file():  # dbt 2 writes none for `ls`
            self.run(["parse", *self.in_project()])
        return Manifest(json.loads(file.read_bytes()))

    def selected_ids(self, *more_kinds: str) -> list[str] | None:
        """The ids of the tables, and nodes of other kinds, that --select names; None without it."""
        if not self.select:
            return None
        nodes = self.nodes("model", "seed", "snapshot", "source", *more_kinds)
        return [node.unique_id for node in nodes]

    def run(self, args: Sequence[str], env: Mapping[str, str] | None = None) -> list[str]:
        """Run dbt in the project, whose flags may make errors of warnings that are ours."""
        lenient = {"warn_error": "false", "warn_error_options": "{}"}
        flags = self.settings.get("flags") or {}
        relaxed = {f"DBT_{name.upper()}": lenient[name] for name in lenient if name in flags}
        return process.run(args, {**relaxed, **(env or {})})

    def in_project(self) -> list[str]:
        """dbt's options for the project itself."""
        self.require_package()
        private = self.private / "target"
        parsed = self.run_results.with_name("partial_parse.msgpack")
        if not private.exists() and parsed.is_file():
            private.mkdir()
            shutil.copy(parsed, private)
        return self.options(self.root, private)

    def options(self, folder: Path, target_path: Path) -> list[str]:
        options = {
            "--project-dir": folder,
            "--profiles-dir": self.profiles_dir,
            "--profile": self.profile,
            "--target": self.target,
            "--vars": self.vars,
            "--target-path": target_path,
            "--log-path": target_path,
        }
        return ["--write-json", *(f"{name}={value}" for name, value in options.items() if value)]
