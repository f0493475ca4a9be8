"""Send to all destinations at once, and wait long for none."""

import threading
import time
from collections import defaultdict
from collections.abc import Sequence

from tidegauge.alerts.messages import Message

PATIENCE_SECONDS = 15


class _Sender(threading.Thread):
    """Sends one destination's messages in order, until one is refused. It is a daemon, so a
    destination that hangs does not keep the command from ending."""

    def __init__(self, messages: Sequence[Message]) -> None:
        super().__init__(daemon=True)
        self.messages, self.delivered = messages, 0
        self.deadline = time.monotonic() + PATIENCE_SECONDS

    def run(self) -> None:
        import apprise

        destination = self.messages[0].news.destination
        destination.service.overflow_mode = apprise.OverflowMode.TRUNCATE
        client = apprise.Apprise(destination.service)
        for message in self.messages:
            title = message.title if destination.has_title else ""
            if destination.is_pagerduty:  # one alert for an incident, which its end resolves
                destination.service.dedup = f"tidegauge-{message.news.incident.id}"
                destination.service.action = "map"
            # Teams would show the backslashes with which Apprise makes Markdown of text.
            form = "markdown" if destination.is_teams else "text"
            is_taken = client.notify(message.body, title, message.notify_type, body_format=form)
            if not is_taken or time.monotonic() > self.deadline:
                return
            self.delivered += 1
            self.deadline = time.monotonic() + PATIENCE_SECONDS


def send(messages: Sequence[Message]) -> dict[str, str]:
    """Mark the messages that were delivered. Returns what went wrong, by destination."""
    queues = defaultdict(list)
    for message in messages:
        queues[message.news.destination.name].append(message)
    senders = {name: _Sender(queue) for name, queue in queues.items()}
    for sender in senders.values():
        sender.start()

    failures = {}
    for name, sender in senders.items():
        while sender.is_alive() and (left := sender.deadline - time.monotonic()) > 0:
            sender.join(left)
        for message in sender.messages[: sender.delivered]:
            message.is_sent = True
        if not sender.messages[-1].is_sent:
            late = f"did not answer in {PATIENCE_SECONDS} seconds"
            failures[name] = late if sender.is_alive() else "refused a message or was out of reach"
    return failures
