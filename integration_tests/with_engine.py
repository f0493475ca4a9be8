"""Run a command beside a throwaway server: with_engine.py TARGET COMMAND...

The server listens on a free loopback port, named in TIDEGAUGE_PORT, and is stopped and
deleted when the command ends.
"""

import importlib
import os
import signal
import subprocess
import sys
import tempfile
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


def main(engine, *command):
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
