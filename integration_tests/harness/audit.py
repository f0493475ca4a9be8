"""The stand-ins for Snowflake and Redshift accept SQL that the real ones refuse. So each statement
of ours is also parsed in that dialect, and fails on anything that is not on the engine's list."""

import re

import sqlglot
from sqlglot import exp

OURS = re.compile(
    r"\bflagged as\b|\btable_rows\b|\btidegauge_[a-z]|\) as listed \(|\) listed\b|\bno_rows\b",
    re.I,
)
FUNCTIONS = """abs avg cast ceil chr coalesce count dense_rank exp extract floor greatest lag lead
least length ln lower max min mod nullif power regexp_substr replace round row_number sign
split_part sqrt stddev_samp substring sum to_char trim upper var_pop convert_timezone dateadd
datediff grouping"""
# Not functions, although a bracket may follow them.
KEYWORDS = """and as between by case else from in is join listed not on or over select then union
all values when where with distinct group exists limit varchar decimal number sets"""
CONSTRUCTS = """Add Alias And Between Boolean Case Cast Column ColumnDef Create CTE DataType
DataTypeParam Delete Distinct Div DPipe EQ From Group GT GTE Identifier If In Insert Is Join Limit
Literal LT LTE Mod Mul Neg NEQ Not Null Or Order Ordered Paren Schema Select Star Sub Subquery Table
TableAlias Union Var Where Window WindowSpec With Properties GroupingSets Tuple Having Like"""
LISTS = {
    "snowflake": {
        "functions": """approx_count_distinct approx_percentile covar_pop date_from_parts date_part
        regexp_instr regexp_replace reverse hash to_json collate""",
        "types": """BIGINT BOOLEAN DATE DECIMAL DOUBLE INT SMALLINT TIMESTAMPNTZ TIMESTAMPTZ
        TIMESTAMPLTZ VARCHAR VARIANT""",
        "constructs": "All Values JSONPath JSONPathKey JSONPathRoot Semicolon TransientProperty",
        "reserved": """account all alter and any as between by case cast check column connect
        connection constraint create cross current database delete distinct drop else exists false
        following for from full grant group gscluster having ilike in increment inner insert
        intersect into is issue join lateral left like minus natural not null of on or order
        organization qualify regexp revoke right rlike row rows sample schema select set some start
        table tablesample then to trigger true union unique update using values view when whenever
        where with""",
    },
    "redshift": {
        "functions": """current_database has_schema_privilege has_table_privilege json_serialize
        percentile_disc farmfingerprint64 st_asewkt to_hex""",
        "types": """BIGINT BOOLEAN DATE DECIMAL DOUBLE FLOAT INT SMALLINT TIMESTAMP TIMESTAMPTZ
        VARCHAR""",
        "constructs": "AtTimeZone Interval WithinGroup",
        "reserved": """allowoverwrite analyse analyze array authorization backup binary both check
        collate column constraint credentials default deflate defrag delta disable do enable encode
        encrypt encryption explicit foreign freeze full grant identity ignore initially interval
        isnull language leading lun luns minus natural new notnull nulls off offline offset oid old
        only open overlaps parallel partition percent permissions placing primary raw readratio
        recover references rejectlog resort respect restore similar snapshot some sysdate system
        table tag timestamp to top trailing unique user using verbose wallet without""",
    },
}
RANKING = (exp.RowNumber, exp.DenseRank, exp.Lag, exp.Lead)


def faults(sql, dialect):
    """What the real engine might refuse in a statement."""
    listed = {name: set(words.split()) for name, words in LISTS[dialect].items()}
    tokens = sqlglot.tokenize(sql, dialect)
    known = listed["functions"] | set(FUNCTIONS.split()) | set(KEYWORDS.split())
    found = {
        f"the function {word}"
        for before, token, after in zip([tokens[0], *tokens], tokens, tokens[1:], strict=False)
        if after.text == "(" and before.text != "." and token.token_type.name != "STRING"
        if (word := token.text.lower().split()[-1]).isidentifier() and word not in known
    }
    found |= {"a format of nines" for token in tokens if re.fullmatch(r"9\.9+EEEE", token.text)}
    found |= {"an exponent of two digits" for t in tokens if re.fullmatch(r"0\.0+EEEE", t.text)}
    found |= {"the operator %" for token in tokens if token.token_type.name == "MOD"}
    for token, _, argument in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_regex = token.text.lower() in ("regexp_instr", "regexp_substr")
        if dialect == "snowflake" and is_regex and argument.text.lower() != "collate":
            found.add("a regular expression on text that may be collated")
    [tree] = sqlglot.parse(sql, dialect)
    for node in tree.walk():
        kind = type(node).__name__
        if not isinstance(node, exp.Func) and kind not in listed["constructs"] | set(
            CONSTRUCTS.split()
        ):
            found.add(f"the construct {kind}")
        elif isinstance(node, exp.DataType) and node.this.name not in listed["types"]:
            found.add(f"the type {node.this.name}")
        elif isinstance(node, exp.Identifier) and not node.quoted:
            found |= {
                f"the reserved word {word}" for word in {node.name.lower()} & listed["reserved"]
            }
        elif isinstance(node, exp.CTE) and node.args.get("materialized") is not None:
            found.add("a materialized step")
        elif isinstance(node, exp.Window):
            found |= set(_window_faults(node))
            found |= (
                {"a constant in a window"}
                if dialect == "redshift" and _has_constant(node)
                else set()
            )
        elif (
            isinstance(node, exp.Alias)
            and node.this.is_string
            and node.find_ancestor(exp.CTE)
            and dialect == "redshift"
        ):
            found.add("a text without a type")
    return sorted(found - {"the function oid", "the reserved word oid"})  # the catalog's own column


def _has_constant(window):
    ordered = window.args["order"].expressions if window.args.get("order") else []
    keys = [*window.args.get("partition_by", []), *(one.this for one in ordered)]
    return any(_is_constant(key, window.parent_select) for key in keys)


def _is_constant(value, select):
    """Whether a value in a select is a literal, or a column that only passes one on."""
    if not isinstance(value, exp.Column):
        return not value.find(exp.Column, exp.Star, exp.Window)
    source = next(
        (one.this for one in select.iter_expressions() if isinstance(one, exp.From)), None
    )
    steps = {step.alias: step for step in select.root().find_all(exp.CTE)}
    inner = steps.get(source.name) if isinstance(source, exp.Table) else source
    if not inner or not isinstance(inner.this, exp.Select):
        return False
    own = [one.unalias() for one in inner.this.expressions if one.alias_or_name == value.name]
    return (
        _is_constant(own[0], inner.this)
        if own
        else inner.this.is_star and _is_constant(value, inner.this)
    )


def _window_faults(window):
    frame = window.args.get("spec")
    if window.args.get("alias") or not window.args.get("over"):
        yield "a named window"
    elif window.args.get("order") and not frame and not isinstance(window.this, RANKING):
        yield "an ordered window without a frame"
    elif frame and any(int(one.name) > 1000 for one in frame.find_all(exp.Literal)):
        yield "a frame of over 1,000 rows"


def install(dialect):
    """Make dbt's own way to the driver refuse what has faults."""
    from dbt.adapters.sql import SQLConnectionManager
    from dbt_common.exceptions import DbtDatabaseError

    send = SQLConnectionManager.add_query

    def audited(self, sql, *args, **options):
        bare = re.sub(r"^\s*/\*.*?\*/", "", sql, flags=re.S).lstrip()
        is_ours = OURS.search(bare) and not re.match(r"(?i)(describe|show|drop|alter)\b", bare)
        if is_ours and "information_schema" not in bare and (found := faults(bare, dialect)):
            raise DbtDatabaseError(f"not on {dialect}'s list: {', '.join(found)}")
        return send(self, sql, *args, **options)

    SQLConnectionManager.add_query = audited
