"""Changing a project's own files: all of them, or none."""

import os
import shutil
import signal
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from tidegauge.artifacts.nodes import Node
from tidegauge.project.declarations import Declarations
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun


def file_of(project: Project, node: Node, declared: Declarations) -> Path | None:
    """The YAML file that has a node's entry, or is to get one; None if it is a package's."""
    owner, _, patch = node.patch_path.rpartition("://")
    own = project.root / node.original_file_path
    if own.suffix not in (".yml", ".yaml") and not patch:
        own = own.with_name(_usual_name(node, declared.described_files(node.resource_type)))
    file = (project.root / patch if patch else own).resolve()
    name = project.settings["name"]
    is_installed = bool(project.packages and file.is_relative_to(project.packages.resolve()))
    is_own = node.package_name == name and owner in ("", name)
    return file if is_own and not is_installed else None


def _usual_name(node: Node, files: Mapping[str, list[str]]) -> str:
    """The file for a node without an entry: one of its own, if most nodes in its folder (or else
    in the project) have their own; otherwise the folder's shared one."""
    folder = Path(node.original_file_path).parent
    beside = {file: names for file, names in files.items() if Path(file).parent == folder}
    votes: Counter[str] = Counter()
    for file, names in sorted((beside or files).items()):
        path = Path(file)
        if path.stem.lstrip("_") == names[0]:
            votes[path.name.replace(names[0], node.name, 1)] += 1
        else:
            votes[path.name.replace(path.parent.name, folder.name)] += len(names)
    return votes.most_common(1)[0][0] if votes else "schema.yml"


def replace_all(project: Project, contents: Mapping[Path, bytes]) -> None:
    """If one cannot be written, dbt cannot parse the result, or the command is ended, each is put
    back."""
    before = {file: file.read_bytes() if file.is_file() else None for file in contents}
    written = []
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for file, content in contents.items():
            _replace(file, content)
            written.append(file)
        project.run(["parse", "--no-partial-parse", *project.in_project()])
    except BaseException as error:
        for file in written:
            old = before[file]
            file.unlink() if old is None else _replace(file, old)
        if isinstance(error, CannotRun | OSError):
            raise CannotRun(f"no file was changed, because of this: {error}") from None
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f".{file.name}.tidegauge")
    try:
        draft.write_bytes(content)
        if file.exists():
            shutil.copymode(file, draft)
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)
