"""A module for each target, whose `running(folder, port)` serves it on loopback for a while."""

import contextlib
import socket
import subprocess
import sys
import time


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def started(command, folder, port, says="", **options):
    """Run a server until it listens and its log `says` this, and kill it afterwards."""
    with open(folder / "log", "w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **options)
    try:
        for _ in range(1200):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                if says in (folder / "log").read_text():
                    break
            if server.poll() is not None:
                sys.exit((folder / "log").read_text()[-3000:])
            time.sleep(0.5)
        yield
    finally:
        server.kill()
        server.wait()
