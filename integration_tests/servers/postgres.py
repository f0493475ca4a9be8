import contextlib
import os
import shutil
import subprocess
from pathlib import Path


@contextlib.contextmanager
def running(folder, port, *more_settings):
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    if user:
        shutil.chown(folder, user)

    def run(program, *args):
        command = [programs / program, "-D", folder / "data", *args]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
    # A zone far from UTC shows any result that leans on the server's.
    settings = " -c ".join(["fsync=off", "timezone=Pacific/Auckland", *more_settings])
    options = f"-h 127.0.0.1 -p {port} -k {folder} -c {settings}"
    run("pg_ctl", "start", "-w", "-l", folder / "log", "-o", options)
    try:
        yield
    finally:
        run("pg_ctl", "stop", "-m", "immediate")
