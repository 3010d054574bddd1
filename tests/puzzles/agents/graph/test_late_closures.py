"""Closures at late steps, which make every table long."""

from dataclasses import replace

import psutil
from drawn import distances_of, open_field

import cpsolve
from cpsolve.puzzles.agents.graph import sipp
from cpsolve.puzzles.agents.routing import prices

FIELD = open_field(100, 300)
SITE = replace(FIELD, closed=[(FIELD.goals[0], 9000, 9999)])


def test_the_wait_for_a_goal_is_found_without_searching_the_whole_map(monkeypatch):
    nodes = []
    monkeypatch.setattr(sipp, "checkpoint", lambda: nodes.append(1))
    assert distances_of(SITE).distance(0) == 10_000
    assert len(nodes) < 500


def test_a_price_table_that_would_pass_the_memory_limit_is_never_made(monkeypatch):
    monkeypatch.setattr(prices, "Prices", None)
    result = cpsolve.solve(SITE, memory_limit=(psutil.Process().memory_info().rss + 2e8) / 0.85)
    assert (result.status, result.lower_bound) == ("unknown", 10_000)
    assert result.reason == "the search would not fit in the memory limit"
