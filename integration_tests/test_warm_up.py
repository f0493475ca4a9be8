"""The list of macros that the start hook compiles is that of a passing `volume` test."""

import re
import sys
from unittest import mock

import pytest

from harness import ONCE, ROOT
from harness.inprocess import macros
from harness.lives import TIME, Life, orders, usual

pytestmark = pytest.mark.only("duckdb", reason=ONCE)


def called_by_a_pass():
    def table(today):
        return f"select t + interval (i) minute as t from ({orders(usual, today, i='i')})"

    life, files = Life(volume=("volume", TIME)), set()
    life.flagged(range(3), table)
    life.load(orders=table(3))
    with mock.patch.object(macros(), "_on_run_end"):
        sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
        outcome = life.on(3)["volume"]
        sys.setprofile(None)
    assert outcome.status == "pass"
    return {name for name in files if name.startswith("_")}


def test_the_start_hook_compiles_what_a_pass_calls():
    text = (ROOT / "macros/entry/warm_up.sql").read_text()
    listed = re.search(r"{% set names %}(.*){% endset %}", text, re.S)[1].split()
    assert {f"_{name}" for name in listed} == called_by_a_pass()
