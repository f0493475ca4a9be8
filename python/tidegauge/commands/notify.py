"""tidegauge notify: send each owner its own results, once for each level."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from tidegauge.alerts import delivery, news
from tidegauge.alerts.destinations import LEVELS, Destination, load, route_members, unmatched
from tidegauge.alerts.messages import Message, write
from tidegauge.commands import options
from tidegauge.gate import checking, endings, records
from tidegauge.gate.incidents import Incident
from tidegauge.gate.notes import NOTIFIED
from tidegauge.gate.streaks import Streak
from tidegauge.gate.tracker import NewNote, Tracker
from tidegauge.judging import slow
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text.display import distinct, plural
from tidegauge.text.errors import CannotRun, inert, notify


def add_options(parser: ArgumentParser) -> None:
    options.add_run_results(parser)
    add = parser.add_argument
    add(
        "--to",
        action="append",
        default=[],
        metavar="URL",
        help="an Apprise URL that gets every incident (default: those in TIDEGAUGE_NOTIFY)",
    )
    add("--config", type=Path, metavar="FILE", help="an Apprise file, whose tags route incidents")
    add("--remind", metavar="DURATION", help='say again what is open this long, such as "1 day"')
    add("--report-url", metavar="URL", help="where the report is published, to link to")
    add("--dry-run", action="store_true", help="print, but neither send nor store")


def run(project: Project, args: Namespace) -> int:
    if args.report_url and not re.fullmatch(r"(?i)https?://[^\s<>]+", args.report_url):
        raise CannotRun("--report-url must be one http or https address")
    destinations = load(args.to, args.config, required=not args.dry_run)
    found = checking.load(project, args.run_results)
    problems = []
    try:
        stored = records.read(project, found.manifest, args.remind)
    except CannotRun as error:
        if "--remind" in str(error):
            raise
        # A warehouse that is down is no reason to keep quiet.
        problems.append(f"what was sent before is unknown, and this is not kept: {error}")
        stored = records.Records()
    tracker = checking.track(found, stored, slow.Limits())
    present = tracker.touched_by(found.events)
    # A pull request that reads production's store has no say in production's incidents.
    is_whole = found.selected is None and not (stored.target and stored.target.reads_any_schema)
    incidents = tracker.incidents if is_whole else present

    routed = route_members(incidents, tracker.manifest, destinations)
    problems += [
        f"no destination takes incident {incident.id}; add one with no tag"
        for incident in _untaken(incidents, routed, destinations)
    ]
    keys = [one.key for one in destinations]  # a URL may be listed twice, with different tags
    recipients = [destinations[keys.index(key)] for key in distinct(keys)]
    due = [item for one in recipients for item in news.due(tracker, one, incidents, routed)]
    results = (member.first.result for item in due for member in item.new)
    owners = (owner for result in results for owner in tracker.manifest.owners(result))
    for owner in unmatched(owners, destinations):
        notify(f"no tag in {args.config} matches the owner {owner}")
    _add_endings(project, tracker, due)
    must_claim = due and stored.target and not args.dry_run
    taken = _claimed(project, tracker, due) if must_claim else due
    messages = [write(item, args.report_url, project.target) for item in taken]
    if args.dry_run:
        _print(messages)
    else:
        problems += _sum_up(messages, delivery.send(messages))
        if stored.target and (messages or stored.target.is_recording):
            notes = list(_notified_notes(messages, stored.target.now))
            if is_whole:
                notes += news.checkpoints(tracker, recipients, _unsent(due, messages))
                notes += news.without_ended_subjects(tracker, due)
            try:
                tracker.save(project, notes)
            except CannotRun as error:
                problems.append(f"what was sent is not kept, and will be sent again: {error}")
    if not messages:
        print(f"Nothing new to send; {plural(len(present), 'incident')} in this invocation.")
    for problem in problems:
        notify(problem)
    return 2 if problems else 0


def _untaken(
    incidents: Sequence[Incident],
    routed: Mapping[Streak, set[str]],
    destinations: Sequence[Destination],
) -> Iterator[Incident]:
    """A config that tells levels apart may mean to drop warnings, but never a failure."""
    has_levels = any(one.tags and one.tags & LEVELS for one in destinations)
    for incident in incidents:
        levels = {one.worst for one in incident.members if one.is_open and not routed[one]}
        if "fail" in levels or (levels and not has_levels):
            yield incident


def _add_endings(project: Project, tracker: Tracker, due: Sequence[news.News]) -> None:
    ended = [item for item in due if item.change == news.ENDED]
    members = [member for item in ended for member in item.incident.members]
    tests = {one.first.result for one in members if one.after and one.last.findings}
    points = {}
    if tests:
        with suppress(CannotRun):
            points = records.read_points(project, tracker.manifest, tracker.records, sorted(tests))
    for item in ended:
        item.endings = [
            endings.ending(
                one,
                tracker.test(one.first.result),
                points.get(one.first.result, []),
                tracker.records.runs.get(one.first.table, []),
            )
            for one in item.incident.members
        ]


def _claimed(project: Project, tracker: Tracker, due: list[news.News]) -> list[news.News]:
    """What no other run is sending. If the store cannot say, all is sent."""
    try:
        claimed = tracker.claim(
            project, {item.notified.note_id: item.notified.token for item in due}
        )
    except CannotRun:
        return due
    if taken := len(due) - len(claimed):
        notify(f"another `tidegauge notify` has taken {plural(taken, 'message')}")
    return [item for item in due if item.notified.note_id in claimed]


def _unsent(due: Sequence[news.News], messages: Sequence[Message]) -> list[news.News]:
    sent = {message.news.notified.note_id for message in messages if message.is_sent}
    return [item for item in due if item.notified.note_id not in sent]


def _notified_notes(messages: Sequence[Message], now: float) -> Iterator[NewNote]:
    """A message that was not delivered gets a note too, which only gives up the claim on it."""
    for message in messages:
        notified = message.news.once_sent(now) if message.is_sent else message.news.notified
        yield NOTIFIED, notified.note_id, asdict(replace(notified, token=store.new_id()))


def _print(messages: Sequence[Message]) -> None:
    for message in messages:
        print(f"Would send to {message.news.destination.name}: {message.title}")
        print(*(f"    {inert(line)}" for line in message.body.splitlines()), sep="\n")


def _sum_up(messages: Sequence[Message], failures: dict[str, str]) -> list[str]:
    for message in messages:
        if message.is_sent:
            item = message.news
            print(f"Told {item.destination.name}: incident {item.incident.id} {item.change}.")
    return [
        f"{name} {cause}; the next `tidegauge notify` sends it what is left"
        for name, cause in failures.items()
    ]
