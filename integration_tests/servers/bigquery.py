"""A stand-in for BigQuery: as much of its REST interface as dbt-bigquery uses, over googlesql.py.
It proves the syntax, types and results of queries; not DDL, quotas or the planner's limits."""

import csv
import datetime as dt
import io
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from servers import started

LEGACY_NAMES = {"INT64": "INTEGER", "DOUBLE": "FLOAT", "BOOL": "BOOLEAN", "STRUCT": "RECORD"}


def running(folder, port):
    return started([sys.executable, "-m", "servers.bigquery", str(port)], folder, port)


def field(name, kind):
    word = kind.DESCRIPTOR.fields_by_name["type_kind"].enum_type.values_by_number[kind.type_kind]
    word = word.name.removeprefix("TYPE_")
    if word == "ARRAY":
        return field(name, kind.array_type.element_type) | {"mode": "REPEATED"}
    inner = [field(one.field_name, one.field_type) for one in kind.struct_type.field]
    return {"name": name, "type": LEGACY_NAMES.get(word, word), "mode": "NULLABLE", "fields": inner}


def cell(value):
    kind = value.WhichOneof("value")
    held = getattr(value, kind) if kind else None
    if kind == "timestamp_value":
        return str(held.seconds * 10**6 + held.nanos // 1000)
    if kind == "date_value":
        return str(dt.date(1970, 1, 1) + dt.timedelta(held))
    if kind == "datetime_value":
        widths = [(26, 14), (22, 4), (17, 5), (12, 5), (6, 6), (0, 6)]
        parts = [(held.bit_field_datetime_seconds >> at) % 2**bits for at, bits in widths]
        return dt.datetime(*parts, held.nanos // 1000).isoformat()
    if kind in ("numeric_value", "bignumeric_value"):
        places = 9 if kind == "numeric_value" else 38
        return f"{int.from_bytes(held, 'little', signed=True)}E-{places}"
    return json.dumps(held) if isinstance(held, bool) else kind and str(held)


def described(columns, rows):
    fields = [
        field(one.name if one.name[:1] not in "$" else f"f{i}_", one.type)
        for i, one in enumerate(columns)
    ]
    return {"schema": {"fields": fields}, "totalRows": str(len(rows)), "numRows": str(len(rows))}


def reference(name):
    return dict(zip(("projectId", "datasetId", "tableId"), ["p", *name.split(".")], strict=False))


class Handler(BaseHTTPRequestHandler):
    jobs, lock = {}, threading.Lock()

    def route(self, body):
        warehouse = self.server.warehouse
        match self.command, self.path.partition("?")[0].partition("/projects/p/")[2].split("/"):
            case "POST", ["jobs"]:
                return self.start_job(json.loads(body))
            case "PUT", ["uploads", job_id]:
                return self.load_csv(self.jobs[job_id][0], body.decode())
            case _, ["jobs", job_id, *_]:
                return self.jobs[job_id][0]
            case _, ["queries", job_id]:
                return self.jobs[job_id][1]
            case _, ["datasets"]:
                return {
                    "datasets": [{"datasetReference": reference(d)} for d in warehouse.datasets]
                }
            case _, ["datasets", dataset, *_] if dataset not in warehouse.datasets:
                raise KeyError(dataset)
            case "DELETE", ["datasets", dataset]:
                warehouse.datasets.remove(dataset)
                return {}
            case _, ["datasets", dataset]:
                return {"datasetReference": reference(dataset)}
            case _, ["datasets", _, "routines"]:
                return {}
            case _, ["datasets", dataset, "tables"]:
                names = [name for name in warehouse.tables if name.startswith(f"{dataset}.")]
                return {"tables": [self.table(name) for name in names]}
            case "DELETE", ["datasets", dataset, "tables", table]:
                del warehouse.tables[f"{dataset}.{table}"]
                return {}
            case _, ["datasets", dataset, "tables", table]:
                name = f"{dataset}.{table}"
                columns, rows = warehouse.read(name)
                shown = [column for column in columns if not warehouse.is_hidden(column)]
                return self.table(name) | described(shown, rows)
        raise KeyError(self.path)

    def table(self, name):
        is_view = isinstance(self.server.warehouse.tables[name], str)
        return {"tableReference": reference(name), "type": "VIEW" if is_view else "TABLE"}

    def start_job(self, job):
        job_id, answer = job["jobReference"]["jobId"], None
        job |= {"status": {"state": "DONE"}, "statistics": {"query": {"statementType": "SCRIPT"}}}
        if query := job["configuration"].get("query"):
            job["statistics"]["query"]["totalBytesProcessed"] = "0"
            try:
                columns, rows = self.server.warehouse.execute(query.pop("query"))
                answer = described(columns, rows) | {
                    "jobComplete": True,
                    "jobReference": job["jobReference"],
                    "rows": [{"f": [{"v": cell(value)} for value in row.cell]} for row in rows],
                }
            except Exception as error:
                # Not `invalidQuery` or a 400, which the adapter would try again.
                failure = {"reason": "notFound", "message": str(error)}
                job["status"] |= {"errorResult": failure, "errors": [failure]}
        self.jobs[job_id] = job, answer
        self.upload = f"http://127.0.0.1:{self.server.server_port}/projects/p/uploads/{job_id}"
        return job

    def load_csv(self, job, text):
        load = job["configuration"]["load"]
        selects = [
            "select "
            + ", ".join(
                f"cast({json.dumps(value or None)} as {column['type']}) as {column['name']}"
                for column, value in zip(load["schema"]["fields"], row, strict=True)
            )
            for row in list(csv.reader(io.StringIO(text)))[1:]
        ]
        name = "{datasetId}.{tableId}".format_map(load["destinationTable"])
        self.server.warehouse.execute(f"create table {name} as {' union all '.join(selects)}")
        return job

    def respond(self):
        self.upload, body = "", self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            with self.lock:
                code, answer = 200, self.route(body)
        except KeyError as error:
            code, answer = 404, {"error": {"code": 404, "message": f"Not found: {error}"}}
        self.send_response(code)
        self.send_header("Location", self.upload)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond


if __name__ == "__main__":
    from servers.googlesql import Warehouse

    threading.stack_size(256 * 2**20)
    warehouse = Warehouse()
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    server.warehouse = warehouse
    server.serve_forever()
