"""Show a user who is waiting that the command is at work."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator

QUIET_SECONDS = 3
# A terminal's line is written over each second. A job's log gets a new line this often.
LOG_SECONDS = 60
ERASE_LINE = "\r\x1b[K"


def say(line: str) -> None:
    print(ERASE_LINE * sys.stderr.isatty() + line, file=sys.stderr, flush=True)


@contextlib.contextmanager
def waiting(doing: str) -> Iterator[None]:
    """If the work inside takes over a few seconds, say what it is and how long it has taken."""
    done, started, is_terminal = threading.Event(), time.monotonic(), sys.stderr.isatty()

    def tick() -> None:
        done.wait(QUIET_SECONDS - 1)
        while not done.wait(1 if is_terminal else LOG_SECONDS):
            line = f"tidegauge: {doing} ({time.monotonic() - started:.0f} s)"
            shown = ERASE_LINE + line if is_terminal else line + "\n"
            print(shown, end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        print(ERASE_LINE * is_terminal, end="", file=sys.stderr, flush=True)
