"""Tables in memory, queried by Google's own analyzer and reference engine for GoogleSQL, in an
unofficial WASM build. That runs queries only, so the few other statements are matched here."""

import ctypes
import re
import sys
from pathlib import Path
from unittest import mock

import wasmtime
import zetasql.wasi
from zetasql.core import wasm_client
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service
from zetasql.wasi._pb2.zetasql.proto import options_pb2 as language
from zetasql.wasi._pb2.zetasql.public import options_pb2 as modes
from zetasql.wasi._pb2.zetasql.public import type_pb2 as types

INTEGER_ALIASES = ("int", "integer", "bigint", "smallint", "tinyint")
TEXT = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|--[^\n]*|/\*.*?\*/"""
NAME = r"`([\w. ]+)`"
DOTTED = r"(?:`?p`?\.)?`?(\w+)`?\.`?((?<=`)[\w ]+(?=`)|\w+)`?"
PARTITION = r"(?:partition by (?:\w+\()?(\w+)[^\n]*)?"
OPTIONS = r"(options\(.*?\))?"
CREATE_AS = rf"create (?:or replace )?(table|view)\s+{NAME}\s*{PARTITION}\s*{OPTIONS}\s*as\s(.*)"
CREATE = rf"create table if not exists {NAME} \((.*)\)\s*(?:cluster by [\w, ]+)?"
INSERT = rf"insert into {NAME}\s*(?:\(([\w, ]+)\))?\s*(select.*)"
QUANTILE = r"approx_quantiles\((.*?), (\d+)\)\[safe_offset\((.*?)\)\]"
EXACT_QUANTILE = (
    r"array_agg(\1 ignore nulls order by \1)"
    r"[safe_ordinal(greatest(cast(ceil(count(\1) * \3 / \2) as int64), 1))]"
)


def load_module():
    """Compiling it takes over a minute, so that is kept in the venv."""
    compiled = Path(sys.prefix) / "googlesql.cwasm"
    if not compiled.exists():
        config = wasmtime.Config()
        config.shared_memory = True
        module = wasmtime.Module.from_file(wasmtime.Engine(config), zetasql.wasi.get_wasm_path())
        compiled.write_bytes(module.serialize())
    with mock.patch.object(wasm_client.Module, "from_file", wasmtime.Module.deserialize_file):
        client = wasm_client.WasmClient(str(compiled))

    def address(offset):
        return ctypes.addressof(client.memory.data_ptr().contents) + offset % 2**32

    # The client's own copy a byte at a time.
    client.write_bytes = lambda offset, data: ctypes.memmove(address(offset), data, len(data))
    client.read_bytes = lambda offset, size: ctypes.string_at(address(offset), size)
    return client


class Warehouse:
    """`tables` maps dataset.name to a view's query, or to a table's columns and rows."""

    def __init__(self):
        self.client, self.datasets, self.tables = load_module(), set(), {}
        self.required_filters = {}
        wanted = service.LanguageOptionsRequest(maximum_features=True)
        self.language = self.call("GetLanguageOptions", wanted, language.LanguageOptionsProto)
        self.language.product_mode = modes.PRODUCT_EXTERNAL

    def call(self, method, request, response):
        return self.client.call_grpc_func(f"ZetaSqlLocalService_{method}", request, response)

    def is_hidden(self, column):
        """A test gives a table its times of ingestion as columns of these names."""
        return column.name in ("_PARTITIONTIME", "_PARTITIONDATE")

    def read(self, name):
        found = self.tables[name]
        return self.query(found) if isinstance(found, str) else found

    def query(self, sql):
        # The reference engine knows these functions, and cannot run them.
        exact = sql.replace("approx_count_distinct(", "count(distinct ")
        exact = re.sub(QUANTILE, EXACT_QUANTILE, exact, flags=re.S)
        request = service.EvaluateQueryRequest(sql=exact)
        request.options.language_options.CopyFrom(self.language)
        request.options.default_timezone = "UTC"
        catalog = request.simple_catalog
        catalog.builtin_function_options.language_options.CopyFrom(self.language)
        for alias in INTEGER_ALIASES:
            catalog.named_type.add(name=alias).type.type_kind = types.TYPE_INT64
        for name in self.tables.keys() & set(re.findall(NAME, sql)):
            column = self.required_filters.get(name)
            if column and re.search(rf"`{name}`(?!\s+where [(`]*{column}\b)", sql):
                raise ValueError(f"Cannot query over table {name} without a filter over {column}")
            columns, rows = self.read(name)
            table = catalog.table.add(name=name)
            for column in columns:
                added = table.column.add(name=column.name, is_pseudo_column=self.is_hidden(column))
                added.type.CopyFrom(column.type)
            request.table_content[name].table_data.SetInParent()
            request.table_content[name].table_data.row.extend(rows)
        answer = self.call("EvaluateQuery", request, service.EvaluateQueryResponse)
        return list(answer.prepared.columns), list(answer.content.table_data.row)

    def execute(self, statement):
        """A statement's columns and rows."""
        sql = re.sub(f"{TEXT}|{DOTTED}", self._plain, statement, flags=re.S)
        for pattern, action in [
            (r"create schema (?:if not exists )?\S*?(?P<name>\w+)`?", self.datasets.add),
            (rf"drop (?:table|view) (?:if exists )?{NAME}", lambda name: self.tables.pop(name, 0)),
            (rf"alter table {NAME}\s+set options.*", lambda name: None),
            (CREATE_AS, self._create_as),
            (CREATE, self._create),
            (INSERT, self._insert),
            (rf"delete from {NAME}\s+where (?P<condition>.*)", self._delete),
        ]:
            if found := re.fullmatch(pattern, sql.strip().rstrip(";").strip(), re.I | re.S):
                action(*found.groups())
                return [], []
        return self.query(sql)

    def _plain(self, found):
        """Without comments, and with each table's name in one pair of quotes."""
        if found[1] in self.datasets:
            return f"`{found[1]}.{found[2]}`"
        return " " if found[0].startswith(("--", "/*")) else found[0]

    def _create_as(self, kind, name, partition, options, sql):
        made = self.query(sql)
        is_required = "require_partition_filter=true" in (options or "").lower()
        self.required_filters[name] = partition if is_required else None
        self.tables[name] = sql if kind.lower() == "view" else made

    def _create(self, name, listed):
        nulls = [f"cast(null as {one.split()[1]}) as {one.split()[0]}" for one in listed.split(",")]
        self.tables.setdefault(name, self.query(f"select {', '.join(nulls)} limit 0"))

    def _insert(self, name, listed, sql):
        columns, rows = self.tables[name]
        given, new = self.query(sql)
        names = listed.replace(" ", "").split(",") if listed else [c.name for c in columns]
        kinds = {column.name: column.type for column in columns}
        if [kinds[one] for one in names] != [column.type for column in given]:
            raise ValueError(f"the values for {name} are of other types than its columns")
        for row in new:
            cells = dict(zip(names, row.cell, strict=True))
            rows.append(type(row)(cell=[cells.get(column.name, {}) for column in columns]))

    def _delete(self, name, condition):
        self.tables[name] = self.query(f"select * from `{name}` where ({condition}) is not true")
