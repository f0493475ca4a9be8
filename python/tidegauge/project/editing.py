"""Changing a project's own files: all of them, or none."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun


def file_of(project: Project, node: Json) -> Path | None:
    """The YAML file that has a node's entry, or is to get one; None if it is a package's."""
    owner, _, patch = (node.get("patch_path") or "").rpartition("://")
    own = project.root / node["original_file_path"]
    if own.suffix not in (".yml", ".yaml") and not patch:
        beside = sorted(own.parent.glob("*.y*ml"))
        section = f"\n{node['resource_type']}s:".encode()
        own = next(
            (f for f in beside if section in b"\n" + f.read_bytes()), own.with_name("schema.yml")
        )
    file = (project.root / patch if patch else own).resolve()
    name = project.settings["name"]
    is_installed = bool(project.packages and file.is_relative_to(project.packages.resolve()))
    return None if node["package_name"] != name or owner not in ("", name) or is_installed else file


def replace_all(project: Project, contents: Mapping[Path, bytes]) -> None:
    """If one cannot be written, or dbt cannot parse the result, each is put back."""
    before = {file: file.read_bytes() if file.exists() else None for file in contents}
    written = []
    try:
        for file, content in contents.items():
            _replace(file, content)
            written.append(file)
        project.run(["parse", *project.in_project()])
    except BaseException as error:
        for file in written:
            old = before[file]
            file.unlink() if old is None else _replace(file, old)
        if isinstance(error, CannotRun | OSError):
            raise CannotRun(f"no file was changed, because of this: {error}") from None
        raise


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f".{file.name}.tidegauge")
    try:
        draft.write_bytes(content)
        if file.exists():
            shutil.copymode(file, draft)
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)
