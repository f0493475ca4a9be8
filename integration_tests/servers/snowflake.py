"""A stand-in for Snowflake: fakesnow, an emulator on DuckDB, taught the formats that it lacks.
It accepts much that Snowflake refuses, so harness/audit.py checks the SQL."""

import sys

from servers import started


def running(folder, port):
    return started([sys.executable, "-m", "servers.snowflake", str(port)], folder, port)


if __name__ == "__main__":
    import fakesnow.server
    import uvicorn

    uvicorn.run(fakesnow.server.app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
