"""For each type of an engine, some values that all differ, and that are easy to confuse."""

import math

from harness.engines.base import ENGINE

ONE_HASH = ["invoice0-0000000", "invoice6-000000Z"]  # on DuckDB
UUIDS = ["'00000000-0000-0000-0000-000000000000'", "'00000000-0000-0001-0000-000000000001'"]
# As text that the engine casts.
PORTABLE = {
    "integer": [0, -1, 2147483647],
    "bigint": [0, -1, 2**60, 2**60 + 1],
    "decimal(38,2)": [0, "-0.01", 10**20, f"{10**20}.01"],
    "decimal(9,2)": [0, "-0.01", "1.50"],
    "double": [0.0, 1e-15, 1.5e200, 1.5e201, 123456789012.0, 123456789013.0, math.inf, math.nan],
    "float": [1.5, 16777216.0, 16777218.0],
    "boolean": ["true", "false"],
    "date": ["2024-03-01", "2024-03-02"],
    "timestamp": ["2024-03-01 00:00:00", "2024-03-01 00:00:00.000001"],
    "timestamptz": ["2024-03-01 00:00:00+00:00", "2024-03-01 00:00:00+01:00"],
    "text": ["", " ", "a", "a ", "A", "NULL", "\x1f", "\u241f", *ONE_HASH],
}  # fmt: skip
TIME = {"time": ["'01:02:03'", "'01:02:03.5'"]}
SPARK = {
    "binary": ["x''", "x'fe'", "x'ff'"],
    "array<string>": ["array()", "array(null)", "array('null')", "array('a, b')", "array('a','b')"],
    "struct<a: int>": ["named_struct('a', null)", "named_struct('a', 0)"],
    "map<string, int>": ["map()", "map('a', null)", "map('a', 0)"],
    "array<timestamp>": ["array('2024-03-01 00:00:00')", "array('2024-03-01 00:00:00.000001')"],
}  # fmt: skip
# As SQL. The stand-ins lack some types of the engines that they stand for.
OWN = {
    "duckdb": {
        **TIME,
        "tinyint": ["0", "-1"],
        "ubigint": ["0", "18446744073709551615", "18446744073709551614"],
        "hugeint": ["0", "-1", "18446744073709551617"],
        "uhugeint": ["0", "18446744073709551617"],
        "timestamp_ns": ["'2024-03-01'", "'2024-03-01 00:00:00.000000001'"],
        "interval": ["'1 month'", "'30 days'"],
        "uuid": UUIDS,
        "blob": ["''", "'\\x00'", "'\\xff'"],
        "bit": ["'0'", "'00'"],
        "enum('a', 'b')": ["'a'", "'b'"],
        "varchar[]": ["[]", "[null]", "['NULL']", "['']", "['a, b']", "['a', 'b']"],
        "integer[][]": ["[]", "[[]]", "[null]", "[[1], [2]]", "[[1, 2]]"],
        "integer[2]": ["[null, null]", "[0, 1]", "[1, 0]"],
        "struct(a integer, b hugeint)": ["row(null, null)", "row(0, 0)", "row(0, -1)"],
        "map(varchar, integer)": ["map([], [])", "map(['a'], [null])", "map(['a'], [0])"],
        "union(a integer, b varchar)": ["union_value(a := 1)", "union_value(b := '1')"],
    },
    "postgres": {
        **TIME,
        "numeric": ["0", "1e-30", "'NaN'"],
        "interval": ["'1 month'", "'30 days'"],
        "uuid": UUIDS,
        "bytea": ["''", "'\\x00'"],
        "json": ["'null'", "'1'", "'\"1\"'", "'[]'"],
        "jsonb": ["'null'", "'1'", "'\"1\"'"],
        "text[]": ["'{}'", "'{NULL}'", "array['NULL']", "array['a,b']", "array['a', 'b']"],
        "point": ["'(0,0)'", "'(0,1)'"],
    },
    "redshift": TIME,
    "snowflake": {**TIME, "variant": ["parse_json('1')", "parse_json('\"1\"')"]},
    "bigquery": {
        **TIME,
        "bytes": ["b''", "b'\\xfe'", "b'\\xff'"],
        "array<string>": ["['a, b']", "['a', 'b']"],
        "struct<a int64>": ["struct(cast(null as int64))", "struct(0)"],
    },
    "trino": {
        "varbinary": ["x''", "x'fe'", "x'ff'"],
        "array(varchar)": ["array[]", "array[null]", "array['a, b']", "array['a', 'b']"],
        "row(a integer)": ["row(null)", "row(0)"],
        "map(varchar, integer)": ["map()", "map(array['a'], array[0])"],
    },
    "spark": SPARK,
    "databricks": SPARK,
}  # fmt: skip


def of_each_type(engine):
    """Each type's values as SQL, NULL first."""
    texts = {kind: list(map(engine.literal, values)) for kind, values in PORTABLE.items()}
    return {
        kind: [engine.cast(value, kind) for value in ["null", *values]]
        for kind, values in (texts | OWN[ENGINE]).items()
    }
