"""What `snooze` and `accept` share. The macros decide (macros/entry/decisions.sql)."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from tidegauge.artifacts.files import read_beside
from tidegauge.artifacts.manifest import Manifest
from tidegauge.commands import options
from tidegauge.project import store
from tidegauge.project.process import DbtFailed
from tidegauge.project.project import Project
from tidegauge.project.tests import DECISION_KINDS, declared
from tidegauge.text import Json
from tidegauge.text.display import print_table
from tidegauge.text.errors import inert, notify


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
    done = store.operate(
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
    for notice in done["notices"]:
        notify(notice)
    if done["rows"]:
        print_table(done["rows"][0], done["rows"][1:])
    for line in done["said"]:
        print(inert(line))
    if done["id"]:
        print(f"To undo it: tidegauge {args.command} --undo {done['id']}")
    return 0


def _tests(project: Project) -> Json:
    """The project's tests, and which are meant. Where dbt cannot parse the project, as with a
    `ref` to another one, its last manifest lists them, and --select can only be names."""
    try:
        answers = [test.answer for test in declared(project, DECISION_KINDS)]
    except DbtFailed as failure:
        folder = project.artifacts_in(project.given_target_path)
        document = read_beside(folder / "run_results.json", "manifest")
        if not document:
            raise
        notify(f"going by the manifest in {folder}, since dbt failed in the project: {failure}")
        return {"declared": _listed(document), "asked": None, "select": project.selectors or None}
    asked = {
        one["id"]: {"key": one["key"], "place": one["schema"], "about": one["about"]}
        for one in answers
    }
    listed = _listed(project.manifest())
    return {"declared": listed, "asked": asked, "is_selected": bool(project.select)}


def _listed(document: Json) -> list[Json]:
    """As the macro _declared_tests lists them."""
    manifest, tests = Manifest(document), []
    for id_, node in manifest.nodes.items():
        if manifest.is_ours(id_) and not manifest.is_gone(id_):
            node_id = manifest.table_of(id_)
            table = manifest.nodes.get(node_id, {})
            test = {"id": id_, "name": node["name"], "kind": manifest.kind_of(id_)}
            place = {part: table.get(part) for part in ("database", "schema")}
            tests.append({**test, "node_id": node_id, **place})
    return tests
