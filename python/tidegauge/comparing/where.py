"""The SQL of --where, checked before the warehouse is asked anything."""

from tidegauge.comparing.records import Condition
from tidegauge.text.errors import CannotRun


def condition(text: str, adapter: str) -> Condition:
    """The user's own SQL goes to the warehouse. It is parsed only to learn its columns, and that
    it is one condition."""
    import sqlglot  # slow to import, and needed only for --where
    from sqlglot import exp

    dialect = sqlglot.Dialect.get(adapter) or sqlglot.Dialect
    refusal = (
        f'--where must be one SQL condition, such as "created_at >= \'2024-03-01\'"; got "{text}"'
    )
    try:
        ends_early = any(token.token_type.name == "SEMICOLON" for token in dialect().tokenize(text))
        tree = sqlglot.parse_one(text, dialect=dialect, into=exp.Condition)
    except sqlglot.errors.SqlglotError:
        raise CannotRun(refusal) from None
    if ends_early or isinstance(tree, exp.Query):
        raise CannotRun(refusal)
    # A struct's field counts as its column, and a subquery's columns are another table's.
    names = {
        column.parts[0].name.lower()
        for column in tree.find_all(exp.Column)
        if not column.find_ancestor(exp.Select)
    }
    if not names:
        raise CannotRun(f'--where names no column; got "{text}"')
    return Condition(sql=text, columns=sorted(names))
