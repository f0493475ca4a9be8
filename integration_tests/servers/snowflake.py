"""A stand-in for Snowflake: fakesnow, an emulator on DuckDB. It accepts much that Snowflake
refuses, so harness/audit.py checks the SQL."""

import sys

from servers import started


def running(folder, port):
    command = [sys.executable, "-m", __name__, "-s", "--host", "127.0.0.1", "-p", str(port)]
    return started(command, folder, port)


def mended(node):
    """Snowflake divides fixed-point numbers exactly, and DuckDB as floats. Types are not known
    here, so this mends the one quotient that is sure to be whole: (a - mod(a, b)) / b. It also
    takes the call with which dbt cancels queries, and mixes a hash better than DuckDB, under which
    two like texts can collide."""
    from sqlglot import exp

    if isinstance(node, exp.Anonymous) and node.name.lower() == "system$cancel_all_queries":
        return exp.Literal.string("cancelled")

    if isinstance(node, exp.Anonymous) and node.name.lower() == "hash":
        return exp.Anonymous(
            this="md5_number_lower", expressions=[exp.cast(*node.expressions, "text")]
        )

    dividend = node.this.unnest() if isinstance(node, exp.Div) else None
    if isinstance(dividend, exp.Sub) and isinstance(dividend.expression, exp.Mod):
        whole = exp.cast(dividend, "int128", dialect="duckdb")
        return exp.IntDiv(this=whole, expression=node.expression)
    return node


if __name__ == "__main__":
    from fakesnow import cli
    from fakesnow.cursor import FakeSnowflakeCursor as Cursor
    from fakesnow.transforms import transforms
    from fakesnow.variables import Variables

    # Left alone it would narrow number(38, 0) to 64 bits, which overflow where Snowflake does not.
    transforms.NUMBER_38_0 = []
    # It would take $name for a variable even inside a string.
    Variables.inline_variables = lambda self, sql: sql
    own = Cursor._transform
    Cursor._transform = lambda *given: own(*given).transform(mended, copy=False)
    cli.main()
