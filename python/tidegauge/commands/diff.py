"""tidegauge diff: what a pull request does to the data. The macros do the comparing."""

import json
import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from tidegauge.artifacts.files import read_beside
from tidegauge.artifacts.invocation import name_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.commands import options
from tidegauge.comparing import models, rows
from tidegauge.comparing.records import Answer, Model, Tolerance, not_compared
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text.display import markdown_text, minute, plural
from tidegauge.text.errors import CannotRun, inert, notify
from tidegauge.text.times import parse_time

LONGEST_COMMENT = 60_000  # GitHub takes 65,536 characters
MOST_EXPOSURES = 5
PUBLIC = ("node_id", "status", "message", "rows", "columns", "left_out", "examples")
# What is wrong with the project, and not with one table, would stop every model in turn.
# dbt also puts "Compilation Error" before a warehouse's error that came while rows were read.
PROJECTS_FAULT = re.compile(
    r"^(?!dbt:)|(Compilation|Parsing|Jinja) ?Error(?!: [\w ]+ Error: )|env_var|Env var"
)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--state", type=Path, required=True, metavar="DIR", help="holds production's manifest.json")
    add(
        "--where",
        metavar="SQL",
        help="compare only these rows, in the models that have its columns",
    )
    add(
        "--tolerance",
        type=_tolerance,
        metavar="X",
        help="ignore differences in numbers up to this, such as 0.001 or 0.1%%",
    )
    add("--key", action="append", default=[], metavar="COLUMN", help="repeat it for several")
    add("--exclude-column", action="append", default=[], metavar="NAME", help="leave this one out")
    options.add_format(parser, ["text", "markdown", "json"])
    add("--examples", action="store_true", help="show a few rows' keys and values")
    add("--rows", type=Path, metavar="DIR", help="write each model's differing rows here, as CSV")
    add("--fail-on-change", action="store_true", help="exit 1 unless every model is the same")


def _tolerance(text: str) -> Tolerance | None:
    amount, is_relative = options.number(text), text.endswith("%")
    if not 0 <= amount < (1 if is_relative else math.inf):
        raise ArgumentTypeError(
            f'must be an amount such as 0.001, or a share under 100% such as 0.1%; got "{text}"'
        )
    return Tolerance(amount=amount, is_relative=is_relative) if amount else None


def run(project: Project, args: Namespace) -> int:
    state = args.state / "manifest.json" if args.state.is_dir() else args.state
    production = Manifest(read_beside(state, "manifest"))
    if not (state.is_file() and production.document):
        raise CannotRun(
            f"--state: {args.state} holds no manifest.json; give production's target folder"
        )
    if args.rows:
        args.rows.mkdir(parents=True, exist_ok=True)
    asked = models.touched(project, production, state.parent.resolve(), args)
    if not asked and not any("state:" in selector for selector in project.selectors):
        raise CannotRun(f"--select {' '.join(project.selectors)} matches no model")
    answers = _compare(project, asked)

    manifest = project.manifest()
    for answer in answers:
        lineage = {"changed": manifest, "removed": production}.get(answer["status"])
        if lineage and (reached := lineage.exposures(answer["node_id"])):
            answer["message"] += f" It reaches {', '.join(reached[:MOST_EXPOSURES])}."
        if args.rows:
            rows.write_csv(answer, args.rows)
        answer["examples"] = rows.examples(answer) if args.examples else []

    built = parse_time(production.metadata["generated_at"])
    may_have_moved = any(map(_has_newer_rows, answers)) or models.read_a_source(
        manifest, [model["node_id"] for model in asked if model["before"] and model["after"]]
    )
    caveats = _caveats(args, built.timestamp() if may_have_moved else None)
    if args.format == "json":
        public = [{key: value for key, value in one.items() if key in PUBLIC} for one in answers]
        document = {"production_built_at": f"{built:%Y-%m-%dT%H:%M:%SZ}", "models": public}
        print(json.dumps(document, indent=2))
    elif args.format == "markdown":
        print(_as_markdown(answers, caveats))
    else:
        print("\n".join(map(inert, [*caveats, *_lines(answers)])))
    return int(args.fail_on_change and any(answer["status"] != "same" for answer in answers))


def _compare(project: Project, asked: Sequence[Model]) -> list[Answer]:
    """An answer for each model. Raises CannotRun if no answer would be of use to a reviewer."""
    failed = models.failed_builds(project)
    found = {
        model["node_id"]: not_compared(model, failed[model["node_id"]])
        for model in asked
        if model["after"] and model["node_id"] in failed
    }
    tried = [model for model in asked if model["node_id"] not in found]
    where = next((model["where"] for model in tried), None)

    def stop_if_fatal(name: str, error: str) -> None:
        if PROJECTS_FAULT.search(error):
            raise CannotRun(error)
        if where:
            raise CannotRun(f"{name} could not be compared under --where: {error}")

    errors = []
    results = store.operate_on_each(project, "diff_model", tried, stop_if_fatal)
    for model, result in zip(tried, results, strict=True):
        if isinstance(result, str):
            errors.append(f"{model['name']}: {result}")
            found[model["node_id"]] = _refused(model, result)
        else:
            found[model["node_id"]] = cast(Answer, result)
    answers = [found[model["node_id"]] for model in asked]

    if errors and len(errors) == len(answers):
        raise CannotRun(f"nothing could be compared; {errors[0]}")
    for error in errors:
        notify(error)
    if answers and not any(answer["is_built"] for answer in answers):
        raise CannotRun(
            "nothing was compared, since this target has none of the models; run `dbt build` first"
        )
    if where and {answer["is_filtered"] for answer in answers} - {None} == {False}:
        lacking = f"no compared model has all of its columns ({', '.join(where['columns'])})"
        # A pull request may well touch only models without them, but not if no model has them.
        if not models.are_mentioned(project.manifest(), where["columns"]):
            raise CannotRun(f"--where: {lacking}")
        notify(f"--where filtered nothing, since {lacking}")
    return answers


def _refused(model: Model, error: str) -> Answer:
    """A warehouse's error may quote a value, so the comment has only its kind."""
    kind = re.search(r"\w+ Error(?!.*\w+ Error)", error)
    return not_compared(model, "the warehouse refused a query" + (f" ({kind[0]})" if kind else ""))


def _has_newer_rows(answer: Answer) -> bool:
    left_out = answer["left_out"]
    return left_out is not None and left_out["after"] > left_out["before"]


def _caveats(args: Namespace, built: float | None) -> list[str]:
    """A reviewer reads the comment without the command that made it."""
    lines = []
    if built:
        lines.append(f"Production was built on {minute(built)}, and sources may have moved since.")
    if args.where:
        lines.append(f"Only rows where {args.where} were compared, in the models that allow it.")
    if args.tolerance:
        amount = args.tolerance["amount"]
        shown = f"{100 * amount:g}%" if args.tolerance["is_relative"] else f"{amount:g}"
        lines.append(f"Numbers that differ by up to {shown} count as the same.")
    return lines


def _lines(answers: Sequence[Answer]) -> list[str]:
    """What changed first, and the unchanged in one line. Examples are indented."""
    lines = []
    for status in "changed", "removed", "not_compared", "new":
        for model in (model for model in answers if model["status"] == status):
            lines += [model["message"], *(f"  {row}" for row in model.get("examples", []))]
    same = [_unchanged(model) for model in answers if model["status"] == "same"]
    return (
        [*lines, f"Unchanged: {', '.join(same)}."] if same else lines or ["No model was modified."]
    )


def _unchanged(model: Answer) -> str:
    name, left_out = name_of(model["node_id"]), model["left_out"]
    if not left_out:
        return name
    rows = f"{plural(left_out['after'], 'row')} here and {left_out['before']:,} in production"
    return f"{name} (left out as too new: {rows})"


def _as_markdown(answers: Sequence[Answer], caveats: Sequence[str] = ()) -> str:
    statuses = [model["status"] for model in answers]
    unknown = statuses.count("not_compared")
    changed = len(statuses) - statuses.count("same") - unknown
    text = f"### tidegauge diff: {changed} of {plural(len(statuses), 'model')} changed"
    text += f", and {unknown} could not be compared\n" if unknown else "\n"
    text += f"\n{markdown_text(' '.join(caveats))}\n" if caveats else ""
    lines = _lines(answers)
    for shown, line in enumerate(lines):
        item = f"\n{'  ' * line.startswith('  ')}- {markdown_text(line)}"
        if len((text + item).encode()) > LONGEST_COMMENT:
            return f"{text}\n\nAnd {len(lines) - shown:,} more lines; `--format json` has them all."
        text += item
    return text
