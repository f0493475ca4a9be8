"""A stand-in for Redshift: PostgreSQL with the date functions and empty catalogs that it lacks,
behind a relay that lets Redshift's driver in. It proves the adapter and driver; harness/audit.py
checks the SQL."""

import contextlib
import re
import socket
import socketserver
import struct
import subprocess
import threading

from servers import free_port, postgres

SETTINGS = ["jit=off", "standard_conforming_strings=off", "escape_string_warning=off"]
FUNCTIONS = """
create function datediff(part text, one timestamp, other timestamp) returns bigint immutable
    return case part when 'microsecond' then extract(epoch from other - one) * 1000000 end;
create function dateadd(part text, amount integer, start timestamp) returns timestamp stable
    return start + amount * cast('1 ' || part as interval);
create function convert_timezone(source text, target text, wall timestamp) returns timestamp stable
    return timezone(target, timezone(source, wall));
create function farmfingerprint64(value text) returns bigint immutable
    return hashtextextended(value, 0);
create function getdate() returns timestamp stable return timezone('UTC', now());
create function pg_get_late_binding_view_cols() returns setof record language sql
    as 'select name(''''), name(''''), name(''''), cast('''' as varchar), 0 where false';
set allow_system_table_mods = on;
create view pg_catalog.svv_external_columns as select 0 as columnnum, name('') as schemaname,
    name('') as tablename, name('') as columnname, '' as external_type where false;
"""


def message(stream, has_kind=True):
    """The next message of PostgreSQL's protocol, as its kind and its body; or None."""
    kind = stream.read(1) if has_kind else b""
    size = stream.read(4)
    return (kind, stream.read(struct.unpack("!I", size)[0] - 4)) if len(size) == 4 else None


def packed(kind, body):
    return kind + struct.pack("!I", len(body) + 4) + body


class Relay(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        _, opening = message(self.rfile, has_kind=False)
        kept = re.findall(rb"(?:^|(?<=\0))(?:user|database)\0[^\0]*\0", opening[4:])
        with socket.create_connection(("127.0.0.1", self.server.behind)) as behind:
            behind.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            behind.sendall(packed(b"", opening[:4] + b"".join(kept) + b"\0"))
            threading.Thread(target=self.answer, args=[behind.makefile("rb")], daemon=True).start()
            with contextlib.suppress(OSError):
                while sent := message(self.rfile):
                    exact = re.sub(rb"approximate (?=count\(|percentile_disc\()", b"", sent[1])
                    behind.sendall(packed(sent[0], exact))
                behind.shutdown(socket.SHUT_RDWR)

    def answer(self, stream):
        with contextlib.suppress(OSError, ValueError):
            while got := message(stream):
                is_version = got[0] == b"S" and got[1].startswith(b"server_version\0")
                self.wfile.write(
                    packed(got[0], b"server_version\08.0.2\0" if is_version else got[1])
                )


@contextlib.contextmanager
def running(folder, port):
    behind = free_port()
    with (
        postgres.running(folder, behind, *SETTINGS),
        socketserver.ThreadingTCPServer(("127.0.0.1", port), Relay) as relay,
    ):
        address = f"postgresql://postgres@127.0.0.1:{behind}"
        subprocess.run(["psql", "-q", address, "-c", FUNCTIONS], check=True)
        relay.behind, relay.daemon_threads = behind, True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield
        relay.shutdown()
