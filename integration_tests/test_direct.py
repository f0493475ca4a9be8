"""The stand-ins' compiler of Jinja gives what Jinja's own does."""

import random

import jinja2
import pytest

from harness import ONCE, direct

pytestmark = pytest.mark.only("duckdb", reason=ONCE)
EXPRESSIONS = """x.a; x["a"]; x.items; x["items"]; x.b.c; x.a.a; x[0]; x.get("a", 1); x.get(x.a)
dict(x, a=x.a, **{"pass": 1}); dict(a=x["a"], b=x["b"]); "{0}".format(x); x | list; x | min; x | max
x | sort; x | sort(reverse=true); x | select | list; x | reject | list; x | reject("none") | list
x | select("ge", 1) | list; x | reject("in", [1, "a"]) | list; x | select("string") | list
x.b | select | list; x.b | list; x.b | max"""


def value(rng, depth=0):
    kind = rng.randrange(4 if depth < 2 else 2)
    if kind < 2:
        return rng.choice([[0, 1, 2.5, -3], ["a", "B", "", None, True]][kind])
    items = [value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return items if kind == 2 else dict(zip(["a", "items", "b"], items, strict=False))


def outcome(expression, x):
    try:
        found = expression(x=x)
    except Exception:
        return "an error"
    return "a method" if callable(found) else found


@pytest.mark.parametrize("text", EXPRESSIONS.replace("\n", "; ").split("; "))
def test_an_expression_has_the_same_value(text):
    rng, environments = random.Random(text), (jinja2.Environment(), direct.Environment())
    usual, own = (environment.compile_expression(text) for environment in environments)
    for x in (value(rng) for _ in range(200)):
        assert outcome(own, x) == outcome(usual, x), x
