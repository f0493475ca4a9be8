import math
import random

import numpy as np
import pandas as pd
import pytest

from harness import Case, Table, case, cases

pytestmark = pytest.mark.stand_in
NEVER = {"min": 1e30}


def metrics(table, *checks, **arguments):
    return Case("metrics", table, checks=list(checks), **arguments)


def shown(table, *checks):
    """Bounds that nothing meets make a finding, with its value, of every check."""
    shares = (
        "completeness",
        "compliance",
        "pattern_match",
        "uniqueness",
        "distinctness",
        "unique_value_ratio",
    )
    return metrics(
        table,
        *(
            {
                "name": f"{i:02}",
                **check,
                **({"min": 0.987654, "max": 0.987654} if check["metric"] in shares else NEVER),
            }
            for i, check in enumerate(checks)
        ),
    )


def of(column, *names, **more):
    return [{"metric": name, "column": column, **more} for name in names]


PRODUCTS = Table(
    "name text, description text",
    [
        ("a", "see https://a.example"),
        (None, "it's plain"),
        ("c", None),
        ("d", "http://d.example"),
        ("e", ""),
    ],
)
SIX = Table("x integer", range(1, 7))


@cases(
    {
        "shares": (
            shown(
                PRODUCTS,
                {"metric": "size"},
                *of("name", "completeness"),
                *of("description", "pattern_match", pattern=r"https?://\w+"),
                *of("description", "pattern_match", pattern="it's"),
            ),
            [5, 0.8, 0.4, 0.2],
        ),
        "moments": (shown(SIX, *of("x", "mean", "standard_deviation")), [3.5, 1.707825127659933]),
        "frequencies": (
            shown(
                Table("x text", ["a", "a", "b", None]),
                *of("x", "uniqueness", "distinctness", "unique_value_ratio", "entropy"),
            ),
            [1 / 3, 2 / 3, 1 / 2, 0.6365141682948128],
        ),
        "a sum does not overflow": (
            shown(Table("x bigint", [2**63 - 1] * 3), *of("x", "sum", "mean")),
            [3.0 * 2**63, 2.0**63],
        ),
    }
)
def test_values(result, given, expected):
    values = [value for _, value in result.findings("instance", "value")]
    assert values == pytest.approx(expected, rel=1e-12), result.error


def entropy(counts):
    shares = counts / counts.sum()
    return -(shares * np.log(shares)).sum()


def random_case(seed):
    rng = random.Random(seed)

    def maybe(value):
        return None if rng.random() < 0.2 else value

    rows = [
        (
            maybe(rng.randrange(-5, 60)),
            maybe(rng.gauss(1e6, 3)),
            maybe(rng.choice("abé") * rng.randrange(4)),
            i % 3,
        )
        for i in range(rng.randrange(50, 200))
    ]
    where = {"where": "part > 0"} if seed % 2 else {}
    frame = pd.DataFrame(rows, columns=["x", "y", "s", "part"]).query(
        where.get("where", "part >= 0")
    )
    x, y, s = frame.x.dropna(), frame.y.dropna(), frame.s.dropna()
    pairs = frame[["x", "s"]].dropna(how="all")
    both = pairs.value_counts(dropna=False)
    alone = sum(entropy(pairs[name].value_counts(dropna=False)) for name in pairs)
    expected = [
        ("size", {}, len(frame)),
        ("completeness", {"column": "s"}, len(s) / len(frame)),
        ("compliance", {"condition": "x > 10 -- a comment"}, (frame.x > 10).mean()),
        (
            "pattern_match",
            {"column": "s", "pattern": "^[aé]{2}"},
            s.str.match("[aé]{2}").sum() / len(frame),
        ),
        ("minimum", {"column": "x"}, x.min()),
        ("maximum", {"column": "y"}, y.max()),
        ("min_length", {"column": "s"}, s.str.len().min()),
        ("max_length", {"column": "s"}, s.str.len().max()),
        ("sum", {"column": "x"}, x.sum()),
        ("mean", {"column": "y"}, y.mean()),
        ("standard_deviation", {"column": "y"}, y.std(ddof=0)),
        ("correlation", {"columns": ["x", "y"]}, frame.x.corr(frame.y)),
        ("count_distinct", {"columns": ["s", "x"]}, len(both)),
        ("uniqueness", {"columns": ["x", "s"]}, (both == 1).sum() / len(pairs)),
        ("distinctness", {"column": "x"}, x.nunique() / len(x)),
        ("unique_value_ratio", {"columns": ["x", "s"]}, (both == 1).mean()),
        ("entropy", {"column": "s"}, entropy(s.value_counts())),
        ("mutual_information", {"columns": ["x", "s"]}, alone - entropy(both)),
        ("histogram", {"column": "s"}, frame.s.nunique(dropna=False)),
    ]
    rough = [
        ("approx_count_distinct", {"column": "x"}, pytest.approx(x.nunique(), rel=0.3)),
        (
            "approx_quantile",
            {"column": "y", "quantile": 0.75},
            pytest.approx(y.quantile(0.75), abs=1),
        ),
    ]
    checks = [{"metric": name, **more, **where} for name, more, _ in expected + rough]
    given = shown(Table("x integer, y double, s text, part integer", rows), *checks)
    given.arguments |= {"partition_by": "part"} if seed > 1 else {}
    return given, [pytest.approx(value, rel=1e-9, abs=1e-9) for _, _, value in expected] + [
        value for _, _, value in rough
    ]


@cases({f"seed {seed}": random_case(seed) for seed in (0, 3, 1, 2)}, core=2)
def test_all_21_agree_with_pandas(result, given, expected):
    assert [value for _, value in result.findings("instance", "value")] == expected, result.error
    assert len(set(result.findings("metric"))) == 21


@case(
    metrics(
        PRODUCTS,
        {"metric": "size", "min": 5, "max": "5"},
        {"metric": "Completeness", "column": "NAME", "min": 0.95, "level": "warn"},
        {"metric": "count_distinct", "columns": ["name", "description"], "max": 4},
        {"metric": "size", "where": "name > 'a'", "min": 1000},
        {"metric": "max_length", "column": "name"},
    )
)
def test_findings(result):
    assert result.findings("level", "metric", "entity", "instance", "value") == [
        ("fail", "count_distinct", "multicolumn", "name,description", 5),
        ("fail", "size", "dataset", "* where name > 'a'", 3),
        ("warn", "completeness", "column", "name", 0.8),
    ]
    assert result.said == [
        "FAIL orders: count_distinct of name,description is 5, over max (4).",
        "FAIL orders: size where name > 'a' is 3, under min (1,000).",
        "WARN orders: completeness of name is 80%, under min (95%).",
    ]


SALES = Table("shop text, cost integer, revenue integer", [("a", 1, 4), ("a", 2, 4), ("b", 5, 0)])
MARGIN = {"metric": "expression", "name": "margin", "sql": "1 - sum(cost) / sum(revenue)"}


@pytest.mark.core
@case(metrics(SALES, {**MARGIN, "min": 0.7}, {"metric": "size", "min": 1}, group_by="shop"))
def test_an_expression_divides_alike_on_every_engine(result):
    assert result.messages == [
        "orders (shop = a): margin is 0.625, under min (0.7).",
        "orders (shop = b): margin is unknown: its sql gave NULL, or divided by zero.",
    ], result.error


def numbers(values, metric):
    return metrics(Table("x double", values), {"metric": metric, "column": "x", "min": 0})


NOTHING, NAN = "there was nothing to measure", "NaN or infinity in 1 of its values"


@cases(
    {
        "empty": (numbers([], "mean"), NOTHING),
        "empty share": (numbers([], "completeness"), NOTHING),
        "empty entropy": (numbers([], "entropy"), NOTHING),
        "all null": (numbers([None], "sum"), NOTHING),
        "nan": (numbers([1, math.nan], "maximum"), NAN),
        "nan beside the minimum": (numbers([1, math.nan], "minimum"), NAN),
        "infinity": (numbers([1, 2, math.inf], "standard_deviation"), NAN),
    }
)
def test_the_unknown_never_passes_a_bound(result, given, expected):
    assert result.findings("level", "value") == [("fail", None)], result.error
    assert result.messages[0].endswith(f"of x is unknown: {expected}.")


@case(metrics(Table("x double", [math.nan]), {"metric": "mean", "column": "x"}))
def test_an_unknown_that_is_only_recorded_is_mentioned(result):
    assert result.status == "pass"
    assert result.said[0].startswith("NOTE orders: recorded as unknown")


@cases(
    {
        "metric": (
            metrics(SIX, {"metric": "average"}),
            "check 1: metric must be size, completeness,",
        ),
        "key": (
            metrics(SIX, {"metric": "size"}, {"metric": "size", "mni": 1}),
            "each key of check 2 (size) must be metric, name, min,",
        ),
        "column": (
            metrics(SIX, {"metric": "mean"}),
            "check 1 (mean): column must be one column; got nothing.",
        ),
        "pair": (
            metrics(SIX, *of("x", "correlation")),
            "check 1 (correlation): columns must be two columns",
        ),
        "condition": (
            metrics(SIX, {"metric": "compliance", "name": "ok"}),
            "check 1 (ok) needs a condition.",
        ),
        "order": (
            metrics(SIX, {"metric": "size", "min": 3, "max": 2}),
            "check 1 (size): min must be at most max (2); got 3.",
        ),
        "percent": (
            metrics(SIX, *of("x", "completeness", min=95)),
            "check 1 (completeness): min must be a number from 0 to 1",
        ),
        "anomaly": (
            metrics(SIX, {"metric": "size", "anomaly": {"relativ": 1}}),
            "check 1 (size): anomaly must be auto,",
        ),
        "no name": (metrics(SALES, {**MARGIN, "name": None}), "check 1 (expression) needs a name"),
        "where": (metrics(SALES, {**MARGIN, "where": "true"}), "check 1 (margin) takes no where"),
        **{
            sql: (
                metrics(SALES, MARGIN, {**MARGIN, "name": "bad", "sql": sql}),
                "check 2 (bad): the warehouse refused its sql",
            )
            for sql in ("sum(cst)", "cost / revenue", "sum(cost")
        },
        "no checks": (metrics(SIX), "checks must be a list such as"),
    }
)
def test_a_wrong_check_is_named(result, given, expected):
    assert result.status == "error"
    assert f"tidegauge.metrics on orders: {expected}" in result.error
