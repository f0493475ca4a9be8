"""What `snooze` and `accept` share. The macros decide (macros/entry/decisions.sql)."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TypedDict

from tidegauge.artifacts.files import read_beside
from tidegauge.artifacts.manifest import Manifest
from tidegauge.commands import options
from tidegauge.project import store
from tidegauge.project.process import DbtFailed
from tidegauge.project.project import Project
from tidegauge.project.tests import DECISION_KINDS, declared
from tidegauge.text.display import print_table
from tidegauge.text.errors import inert, notify


class Answer(TypedDict):
    """From the macro _decide: lines to print, the `rows` of --list, and a new decision's `id`."""

    said: list[str]
    notices: list[str]
    rows: list[list[str]]
    id: str | None


def add_options(parser: ArgumentParser) -> None:
    options.add_reason_and_author(parser)
    parser.add_argument(
        "--group",
        type=_group,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="only this group or segment; repeat it for a group of several columns",
    )
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--list", action="store_true", help="show those in force")
    either.add_argument("--undo", metavar="ID", help="take one back, by the id that --list shows")


def _group(text: str) -> str:
    column, sign, value = text.partition("=")
    if not (sign and column.strip()):
        raise ArgumentTypeError(f'must be COLUMN=VALUE, such as country=DE; got "{text}"')
    return f"{column.strip()}={value}"


def run(project: Project, args: Namespace) -> int:
    days = {"from": args.first, "to": vars(args).get("last")}
    answer: Answer = store.operate(
        project,
        "decide",
        kind=args.command,
        **{end: day and str(day) for end, day in days.items()},
        group=args.group,
        reason=args.reason,
        by=options.author(args),
        list=args.list,
        undo=args.undo,
        **_tests(project),
    )
    for notice in answer["notices"]:
        notify(notice)
    if answer["rows"]:
        print_table(answer["rows"][0], answer["rows"][1:])
    for line in answer["said"]:
        print(inert(line))
    if answer["id"]:
        print(f"To undo it: tidegauge {args.command} --undo {answer['id']}")
    return 0


def _tests(project: Project) -> dict[str, object]:
    """The project's tests, and which are selected. Where dbt cannot parse the project, as with a
    `ref` to another one, its last manifest lists them, and --select can only be names."""
    try:
        tests = declared(project, DECISION_KINDS)
    except DbtFailed as failure:
        manifest = Manifest(read_beside(project.run_results, "manifest"))
        if not manifest.document:
            raise
        folder = project.run_results.parent
        notify(f"going by the manifest in {folder}, since dbt failed in the project: {failure}")
        return {"declared": _listed(manifest), "asked": None, "select": project.selectors or None}
    asked = {
        test.id: {"key": test.key, "place": test.schema, "about": test.about} for test in tests
    }
    listed = _listed(project.manifest())
    return {"declared": listed, "asked": asked, "is_selected": bool(project.select)}


def _listed(manifest: Manifest) -> list[dict[str, str | None]]:
    """Our tests, as the macro _declared_tests lists them."""
    tests = []
    for id_, test in manifest.our_tests.items():
        table = manifest.node(node_id := manifest.table_of(id_))
        if test.is_enabled:
            place = {"node_id": node_id, "database": table.database, "schema": table.schema}
            tests.append({"id": id_, "name": test.name, "kind": test.test_name, **place})
    return tests
