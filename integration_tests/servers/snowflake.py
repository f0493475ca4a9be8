"""A stand-in for Snowflake: fakesnow, an emulator on DuckDB. It accepts much that Snowflake
refuses, so harness/audit.py checks the SQL."""

import sys

from servers import started

# Left alone it would narrow number(38, 0) to 64 bits, which overflow where Snowflake does not.
PROGRAM = """from fakesnow import cli
from fakesnow.transforms import transforms
transforms.NUMBER_38_0 = []
cli.main()"""


def running(folder, port):
    command = [sys.executable, "-c", PROGRAM, "-s", "--host", "127.0.0.1", "-p", str(port)]
    return started(command, folder, port)
