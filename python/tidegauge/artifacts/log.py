"""What dbt's log file says of its invocations, even of those that wrote no results."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from tidegauge.artifacts.invocation import COMMANDS, Invocation

OTHER_COMMANDS = ("compile", "docs", "ls", "list", "parse", "run-operation", "show", "source")


@dataclass(frozen=True)
class Logged:
    """One invocation in the log.

    `selected` is how many nodes it meant to run, if it got that far. It `crashed` if dbt itself met
    an error, as in a hook's Jinja, which the results do not show.

    The rest is from our hook, because the results of dbt 2 name no options. It `is_partial` under
    --empty or --sample. `masked` has, by node, each error that quoted a var, without that value.
    """

    id: str
    command: str
    target_path: str | None
    selected: int | None
    crashed: bool
    is_partial: bool
    full_refresh: bool
    masked: dict[str, str]

    def has_id(self, invocation_id: str) -> bool:
        """dbt blanks out whatever looks like a secret, even part of an id."""
        pattern = ".+".join(map(re.escape, self.id.split("*****")))
        return bool(re.fullmatch(pattern, invocation_id))

    def complete(self, invocation: Invocation) -> Invocation:
        """The same invocation as its results give it, with what those leave out."""
        for result in invocation.results:
            if result["unique_id"] in self.masked:
                result["message"] = self.masked[result["unique_id"]]
        return replace(
            invocation,
            is_partial=invocation.is_partial or self.is_partial,
            full_refresh=invocation.full_refresh or self.full_refresh,
        )


def read_log(path: Path) -> list[Logged]:
    """The invocations that run models or tests, oldest first."""
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    parts = re.split(r"(?m)^={20,} \S+ \| (\S+) ={20,}$", text)
    found = []
    for id_, lines in zip(parts[1::2], parts[2::2], strict=True):
        typed = re.search(r"""'invocation_command': ['"](.*?)['"][,}]""", lines)
        words = typed[1].split() if typed else re.findall(r"Finished '([\w-]+)' ", lines)  # dbt 2
        command = next((word for word in words if word in COMMANDS + OTHER_COMMANDS), None)
        if command in COMMANDS:
            target = re.search(r"'target_path': '(?!None')(.*?)'", lines)
            target = target or re.search(r"Compiled SQL for node \S+ at (.*?)/compiled/", lines)
            count = re.search(
                r"\[Thread[^\]]*\]: [\d*]+ of (\d+) START (?!hook|batch)", lines, re.I
            )
            was_interrupted = "\nKeyboardInterrupt\n" in lines
            crashed = "[MainThread]: Encountered an error" in lines and not was_interrupted
            is_partial = "tidegauge judged nothing, because of --empty or --sample." in lines
            selected = int(count[1]) if count else None
            line = re.search(r"(?m)^\S+ \[debug\]: tidegauge masked these: (\{.*\})$", lines)
            found.append(
                Logged(
                    id_,
                    command,
                    target and target[1],
                    selected,
                    crashed,
                    is_partial,
                    full_refresh="[debug]: tidegauge saw --full-refresh." in lines,
                    masked=json.loads(line[1]) if line else {},
                )
            )
    return found
