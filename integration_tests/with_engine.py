"""Run a command beside a throwaway server: with_engine.py postgres|spark COMMAND...

The server listens on a free loopback port, named in TIDEGAUGE_PORT, and is stopped and
deleted when the command ends.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


@contextlib.contextmanager
def postgres(folder, port):
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    if user:
        shutil.chown(folder, user)

    def run(program, *args):
        command = [programs / program, "-D", folder / "data", *args]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
    # A zone far from UTC shows any result that leans on the server's.
    settings = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off -c timezone=Pacific/Auckland"
    run("pg_ctl", "start", "-w", "-l", folder / "log", "-o", settings)
    try:
        yield
    finally:
        run("pg_ctl", "stop", "-m", "immediate")


@contextlib.contextmanager
def spark(folder, port):
    import pyspark

    home = Path(pyspark.__file__).parent
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.memory": "4g",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Pacific/Auckland",
        "spark.sql.sources.default": "parquet",
        "spark.sql.codegen.wholeStage": "false",
        "spark.hive.server2.thrift.port": port,
        "spark.hive.server2.thrift.bind.host": "127.0.0.1",
    }
    command = [home / "bin/spark-submit", "--master", "local[2]"]
    command += [f"--conf={name}={value}" for name, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"]
    environment = {**os.environ, "SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
    with open(folder / "log", "w") as log:
        server = subprocess.Popen(
            [*command, "spark-internal"], cwd=folder, env=environment, stdout=log, stderr=log
        )
    try:
        for _ in range(300):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            if server.poll() is not None:
                sys.exit((folder / "log").read_text()[-3000:])
            time.sleep(1)
        yield
    finally:
        server.kill()
        server.wait()


def main(engine, *command):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {**os.environ, "TIDEGAUGE_ENGINE": engine, "TIDEGAUGE_PORT": str(port)}
    server = {"postgres": postgres, "spark": spark}[engine]
    with tempfile.TemporaryDirectory() as folder, server(Path(folder), port):
        return subprocess.run(command, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
