"""Run several dbt commands in one process, since importing dbt-core takes longer than most of them.

This script runs under the interpreter of the user's dbt, which may not have tidegauge installed.
Each line of its input is a request in JSON. After dbt's log it prints the request's `end` and the
exit code.
"""

import gc
import importlib
import json
import os
import sys


def main() -> None:
    # dbt builds many objects that it keeps, and by default spends a fifth of its time on searching
    # them for garbage.
    gc.set_threshold(100_000)
    runner = importlib.import_module("dbt.cli.main").dbtRunner
    requests, sys.stdin = sys.stdin, open(os.devnull)  # noqa: SIM115
    manifests: dict[str, object] = {}
    for line in requests:
        request = json.loads(line)
        os.environ.clear()
        os.environ.update(request["env"])
        key, result = " ".join(request["parse"]), None
        if key and key not in manifests:
            result = runner().invoke(request["parse"])
            if result.success:
                manifests[key], result = result.result, None
        result = result or runner(manifests.get(key)).invoke(request["args"])
        if type(result.exception).__name__ == "DbtUsageException":  # the one that dbt does not log
            print(result.exception)
        code = 2 if result.exception else int(not result.success)
        print(f"\n{request['end']} {code}", flush=True)


if __name__ == "__main__":
    del sys.path[0]  # this folder, whose modules would hide dbt's imports of the same names
    main()
