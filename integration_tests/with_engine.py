"""Run a command beside a throwaway server: with_engine.py TARGET COMMAND...

The server listens on a free loopback port, named in TIDEGAUGE_PORT, and is stopped and
deleted when the command ends. dbt 2 would try to download drivers and to reach its vendors, so
beside it both run in a network namespace that has only loopback.
"""

import fcntl
import importlib
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from servers import free_port

# Clients would otherwise look for cloud credentials, metadata addresses and new versions.
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "DBT_DISABLE_VERSION_CHECK": "1",
}


def keep_to_loopback():
    """Start this program again in a new network namespace, and there turn loopback on."""
    if not os.environ.pop("TIDEGAUGE_UNSHARED", None):
        as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        unshare = ["unshare", "--net", *as_user]
        if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
            sys.exit(f"dbt 2 is run only without a network, and `{' '.join(unshare)}` fails here.")
        again = [*unshare, sys.executable, *sys.argv]
        os.execvpe("unshare", again, {**os.environ, "TIDEGAUGE_UNSHARED": "1"})
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def main(engine, *command):
    if not metadata.version("dbt-core").startswith("1."):
        keep_to_loopback()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    port = free_port()
    os.environ.update(OFFLINE, TIDEGAUGE_ENGINE=engine, TIDEGAUGE_PORT=str(port))
    paths = [str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    server = importlib.import_module(f"servers.{engine}")
    with tempfile.TemporaryDirectory() as folder, server.running(Path(folder), port):
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
