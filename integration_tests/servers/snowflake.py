"""A stand-in for Snowflake: fakesnow, an emulator on DuckDB. It accepts much that Snowflake
refuses, so harness/audit.py checks the SQL."""

import sys
from pathlib import Path

from servers import started


def running(folder, port):
    program = Path(sys.executable).with_name("fakesnow")
    return started([program, "-s", "--host", "127.0.0.1", "-p", str(port)], folder, port)
