"""Trino itself, with an Iceberg catalog on local files. The Makefile installs it in the venv."""

import os
import sys
from pathlib import Path

from servers import started


def running(folder, port):
    prefix = Path(sys.prefix) / "server"
    home = prefix / "opt/trino-server"
    files = {
        "config.properties": [
            f"http-server.http.port={port}",
            f"discovery.uri=http://127.0.0.1:{port}",
            f"plugin.dir={folder}/plugin",
            "task.concurrency=1",
            "query.max-history=20",
            "query.min-expire-age=10s",
            "web-ui.enabled=false",
        ],
        "node.properties": [
            "node.environment=test",
            "node.bind-ip=127.0.0.1",
            "node.internal-address=127.0.0.1",
        ],
        "jvm.config": [
            "-Xmx4G",
            "-XX:+UseParallelGC",
            "-XX:ReservedCodeCacheSize=512M",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dfile.encoding=UTF-8",
        ],
        "catalog/lake.properties": [
            "connector.name=iceberg",
            "iceberg.catalog.type=TESTING_FILE_METASTORE",
            f"hive.metastore.catalog.dir=file://{folder}/lake",
            "iceberg.extended-statistics.enabled=false",
        ],
    }
    for path in "etc/catalog", "plugin":
        (folder / path).mkdir(parents=True)
    for name, lines in files.items():
        (folder / "etc" / name).write_text("\n".join(lines))
    (folder / "plugin/iceberg").symlink_to(home / "plugin/iceberg")
    command = [sys.executable, home / "bin/launcher.py", "run", "--etc-dir", folder / "etc"]
    environment = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    return started(
        [*command, "--data-dir", folder / "data"], folder, port, "SERVER STARTED", env=environment
    )
