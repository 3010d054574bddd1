"""Closures at late steps, which make every table long."""

import tracemalloc
from dataclasses import replace

import psutil
import pytest
from drawn import agents, distances_of, open_field

import cpsolve
from cpsolve.puzzles.agents.graph import sipp
from cpsolve.puzzles.agents.graph.states import FAR
from cpsolve.puzzles.agents.routing import prices

FIELD = open_field(100, 300)
SITE = replace(FIELD, closed=[(FIELD.goals[0], 9000, 9999)])


def test_the_wait_for_a_goal_is_found_without_searching_the_whole_map(monkeypatch):
    nodes = []
    monkeypatch.setattr(sipp, "checkpoint", lambda: nodes.append(1))
    assert distances_of(SITE).distance(0) == 10_000
    assert len(nodes) < 500


@pytest.mark.parametrize(
    ("rules", "distance"),
    [
        ({"closed": [((2, 0), 3, None)]}, 4),  # The agent passes just in time.
        ({"closed": [((2, 0), 2, None)]}, FAR),
        ({"closed": [((4, 0), 9000, None)]}, FAR),  # It cannot stay on its goal.
        ({"closed": [((4, 0), 9000, None)], "leave_at_goal": True}, 4),
        ({"closed": [((2, 0), 1, 9000), ((2, 0), 9002, None)]}, 9003),
        ({"closed": [((2, 0), 4, None)], "stops": [[((2, 0), 2)]], "heading": ["east"]}, FAR),
    ],
)
def test_a_closure_for_good_takes_few_nodes_and_little_memory(monkeypatch, rules, distance):
    distances, nodes = distances_of(replace(agents("a...A"), **rules)), iter(range(50))
    monkeypatch.setattr(sipp, "checkpoint", lambda: next(nodes))  # This fails at one node more.
    distances.to_goal(0)  # This may load a kernel.
    tracemalloc.start()
    try:
        assert distances.distance(0) == distance
        assert tracemalloc.get_traced_memory()[1] < 200_000
    finally:
        tracemalloc.stop()


def test_a_price_table_that_would_pass_the_memory_limit_is_never_made(monkeypatch):
    monkeypatch.setattr(prices, "Prices", None)
    result = cpsolve.solve(SITE, memory_limit=(psutil.Process().memory_info().rss + 2e8) / 0.85)
    assert (result.status, result.lower_bound) == ("unknown", 10_000)
    assert result.reason == "the search would not fit in the memory limit"
