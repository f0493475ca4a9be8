"""The judges' arithmetic on plain lists, against Python. On dbt 2 this tries its own Jinja."""

import json
import math
import random

import pytest

from harness import oracles

pytestmark = [
    pytest.mark.core,
    pytest.mark.only("duckdb", reason="it sends no SQL"),
]


def called(project, call, inputs):
    """What the Jinja `call` gives for each of the inputs, which it knows as `given`."""
    project.write(
        "macros/m.sql",
        "{% macro m() %}{% for given in fromjson('" + json.dumps(inputs) + "') %}"
        "{% do log('tidegauge ' ~ tojson(" + call + "), info=true) %}{% endfor %}{% endmacro %}",
    )
    return list(map(json.loads, project.dbt("run-operation", "m").said))


def troubled(rng):
    """98 days with a weekly pattern, noise, odd days, empty ones and a change that lasts."""
    week, noise = [rng.uniform(0.3, 1.2) for _ in range(7)], rng.choice([0.01, 0.05, 0.3])
    size, start, days = rng.choice([20, 700, 10**7]), rng.randrange(20, 90), rng.choice([3, 30])
    step = rng.choice([0.3, 2.5])
    for day in range(98):
        odd = rng.choice([1] * 25 + [0.4, 3, 0]) if day >= 14 else 1
        lasting = step if start <= day < start + days else 1
        yield round(size * week[day % 7] * odd * lasting * rng.lognormvariate(0, noise))


def test_counts_are_followed_as_the_oracle_does(project):
    series = [list(troubled(random.Random(seed))) for seed in range(30)]
    call = """tidegauge._forecast_counts(given, [''] * 98, [], 0,
        tidegauge._initial_counts_state(given[:14], [''] * 14, true), {'weekdays': true, 'width': 1})"""
    for counts, found in zip(series, called(project, call, series), strict=True):
        assert [(one["typical"], one["below"], one["above"]) for one in found] == [
            pytest.approx(one, rel=1e-6, abs=1e-6) for one in oracles.follow_counts(counts)
        ]


def test_values_are_followed_as_the_oracle_does(project):
    series = [
        [math.log(count) if count else None for count in troubled(random.Random(seed))]
        for seed in range(30)
    ]
    call = """tidegauge._forecast_values({'values': given, 'sizes': [100] * 98, 'counting': 0.01,
        'weekdays': range(7) | list * 14, 'marks': [''] * 98, 'restarts': [], 'resolution': 0.02,
        'fewest': 7, 'grows': false}, 14)"""
    for values, found in zip(series, called(project, call, series), strict=True):
        assert found == [pytest.approx(one) for one in oracles.follow_values(values, 1e-4, 0.02)]


def test_logarithms_are_good_to_eight_digits(project):
    numbers = [1e-12, 0.003, 0.9, 1, 1.0001, 720, 1e15]
    found = called(project, "tidegauge._ln(given)", numbers)
    assert found == [pytest.approx(math.log(n), rel=1e-8, abs=1e-9) for n in numbers]
