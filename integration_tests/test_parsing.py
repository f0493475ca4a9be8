"""Seeded property tests of the macros that read times and durations, and of text in SQL."""

import calendar
import datetime as dt
import json
import random
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from harness import CLOCK, Table, declare

UTC = dt.timezone.utc
UNITS = {
    1: "s sec secs second seconds",
    60: "min mins minute minutes",
    3600: "h hr hrs hour hours",
    86400: "d day days",
    604800: "w week weeks",
}
SPECIAL = ["'", "''", '"', "\\", "\\'", "\\\\", "$", "${x}", "$$", ";", "--", "/*", "*/", "%", "%s"]
SPECIAL += [
    "{{ 1 }}",
    "{0}",
    "?",
    ":a",
    "\n",
    "\r\n",
    "\t",
    "\x1b",
    "é",
    "€",
    "😀",
    "\\u0041",
    "`",
    "a",
]


def evaluate(project, expression, inputs):
    """A Jinja expression's value for each `x`."""
    text = json.dumps(inputs).replace("{", "\\u007b").replace("}", "\\u007d")
    project.write(
        "models/answer.sql",
        "{% if execute %}{% set found = [] %}"
        f"{{% set inputs %}}{text}{{% endset %}}{{% for x in fromjson(inputs) %}}"
        f"{{% do found.append({expression}) %}}{{% endfor %}}\n-- {{{{ tojson(found) }}}}\n"
        "{% endif %}select 1 as i",
    )
    project.dbt("compile", "-s", "answer")
    compiled = (project.folder / "target/compiled/shop/models/answer.sql").read_text()
    return json.loads(compiled.split("-- ", 1)[1].split("\n")[0])


def texts(seed, count):
    rng = random.Random(seed)
    made = ("".join(rng.choices(SPECIAL, k=rng.randrange(1, 6))) for _ in range(count))
    return sorted({*made, *SPECIAL})


def test_times_as_people_write_them(project):
    rng, written = random.Random(1), {}
    for _ in range(400):
        at = dt.datetime(1900, 1, 1) + dt.timedelta(seconds=rng.randrange(200 * 365 * 86400))
        day = rng.choice(
            ["%Y-%m-%d", "%Y/%m/%d", "%Y.%-m.%-d", "%Y%m%d", "%-d %b %Y", "%B %-d, %Y"]
        )
        time = rng.choice(["", " %H:%M", "T%H:%M:%S", " %-H:%M:%S"])
        zone, offset = rng.choice([("", None), ("Z", 0), ("+05:30", 19800), (" -0800", -28800)])
        text = rng.choice([str, str.upper, str.lower])(at.strftime(day + (time and time + zone)))
        at = at.replace(second=at.second if "%S" in time else 0) if time else at.date()
        written[f" {text} "] = {
            "wall": calendar.timegm(at.timetuple()),
            "offset": offset if time else None,
            "is_date": not time,
        }
    wrong = ["03/04/2024", "2023-02-29", "2024-13-01", "2024-04-31", "2024-01-01 24:00", "soon", ""]
    written |= dict.fromkeys(wrong)
    assert evaluate(project, "tidegauge._parse_moment(x)", list(written)) == list(written.values())


def test_durations_count_back_by_the_calendar(project):
    rng, inputs, expected = random.Random(2), [], []
    for _ in range(300):
        zone = ZoneInfo(rng.choice(["UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata"]))
        now = dt.datetime(2020, 1, 1, 12, tzinfo=zone) + dt.timedelta(rng.randrange(2000))
        years, months = rng.choice([0, 0, 2]), rng.choice([0, 1, 7])
        amounts = {size: rng.choice([1, 2, 36, 1.5]) for size in rng.sample(list(UNITS)[1:], 2)}
        parts = [(n, rng.choice(UNITS[size].split())) for size, n in amounts.items()]
        parts += [(n, word) for n, word in [(years, "years"), (months, "Months")] if n]
        text = rng.choice([" ", ", "]).join(f"{n}{rng.choice(['', ' '])}{w}" for n, w in parts)
        inputs.append([zone.key, now.timestamp(), text])
        earlier = now - relativedelta(years=years, months=months)
        expected.append(earlier.timestamp() - sum(size * n for size, n in amounts.items()))
    before = "tidegauge._before(x[0], x[1], tidegauge._duration('tidegauge', 'a', x[2]))"
    assert evaluate(project, before, inputs) == expected


def test_any_text_comes_back_from_a_literal(project):
    wanted = texts(3, 150)
    rows = "tidegauge._literal_rows(tidegauge._dialect(), [['i', 'integer'], ['t', tidegauge._dialect().text]], x)"
    [found] = evaluate(
        project,
        f"tidegauge._fetch('select ' ~ \"'<' || t || '>' as t from (\" ~ {rows} ~ ') r order by i')",
        [list(enumerate(wanted))],
    )
    assert found == [[f"<{text}>"] for text in wanted]


def test_any_group_value_comes_back_from_the_store(project):
    wanted = texts(4, 60)
    table = {"shop": "text", "n": "integer"}
    project.test_sources(orders=[declare("volume", "whole", group_by="shop", count_column="n")])
    for amount, code in (100, 0), (40, 1):
        project.load(orders=Table(table, [(text, amount) for text in wanted]))
        project.dbt("test", "--store-failures", at=CLOCK, code=code)
    found = project.rows("select shop, expected from {schema}_dbt_test__audit.whole")
    assert sorted(found) == [(text, 100) for text in wanted]


def test_a_separator_or_nul_in_a_value_does_not_change_the_verdict(project):
    values = ["a\x1fb", "a", *(["a\x00b"] if project.engine.holds_nul else [])]
    project.load(orders=Table("shop text", values))
    size = [{"metric": "size", "min": len(values), "max": len(values)}]
    project.test_sources(
        orders=[
            declare("volume", "whole", group_by="shop"),
            declare("metrics", "parts", checks=size, partition_by="shop", rescan_last=0),
        ]
    )
    project.dbt("test", at=CLOCK)
    assert project.dbt("test", at=CLOCK).said == []
    project.load(orders=Table("shop text", values[1:]))
    assert project.dbt("test", "-s", "whole", at=CLOCK, code=1).said == [
        "FAIL raw.orders (shop = a␟b): 0 rows, expected 1 (normal: 1 to 1); 100% low."
    ]
