"""The loop, driven by methods that only note their turns."""

from dataclasses import replace
from itertools import count, islice

import pytest
from drawn import agents

import cpsolve
from cpsolve.core.errors import LimitError
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import AT_ANY_PLAN, SearchState
from cpsolve.puzzles.agents import AGENTS, methods
from cpsolve.puzzles.agents.loop import AT_ONCE, Method

POCKET = agents("aB.Ab #.###")


def search_by(rows, puzzle=POCKET):
    return methods.search_for(SearchState(AGENTS, puzzle), Settings(), rows)


def order_of(turns, **rows):
    """The names of the methods that get the first turns. A row is a share and a turn's effort."""
    order = []

    def method(name, share, effort, most=None, has_own_thread=False):
        def start(search):
            for turn in islice(count(1), most):
                order.append(name)
                yield turn * effort

        wanted = (lambda _: share(order)) if callable(share) else lambda _: share
        return Method(name, start, None, set(), wanted, has_own_thread=has_own_thread)

    list(islice(search_by([method(name, *row) for name, row in rows.items()]).turns(), turns))
    return "".join(order)


def test_effort_is_divided_by_the_shares():
    assert order_of(8, a=(3, 3), b=(1, 3)) == "abaaabaa"
    assert order_of(8, a=(1, 1), b=(1, 3)) == "abaaabaa"


def test_urgent_methods_go_first_and_in_the_order_of_the_table():
    assert order_of(8, a=(1, 1), b=(AT_ONCE, 9, 2), c=(AT_ONCE, 1, 2)) == "bbccaa"


def test_a_method_that_has_sat_out_gets_no_turns_to_make_up_for_that():
    assert order_of(9, a=(1, 1), b=(lambda order: len(order) >= 5, 1)) == "aaaaababa"


def test_a_method_with_its_own_thread_never_has_two_turns_while_another_waits():
    assert order_of(6, a=(1, 1, None, True), b=(1, 5)) == "ababab"
    assert order_of(6, a=(1, 1), b=(1, 5)) == "abaaaa"


def test_the_caller_sees_a_last_turn_in_which_a_method_finishes_the_search_and_ends():
    def finish(search):
        search.submit(cpsolve.solve(POCKET).plan)
        yield from ()

    search = search_by([Method("a", finish, None, set(), lambda _: 1)])
    search.state.stop = AT_ANY_PLAN
    assert [search.state.cost for _ in search.turns()] == [6]


def test_the_limit_that_ended_the_last_method_is_the_reason():
    def give_up(search):
        yield 1
        search.notes.limit = "it is too large"

    with pytest.raises(LimitError, match="it is too large"):
        list(search_by([Method("a", give_up, None, set(), lambda _: 1)]).turns())


def test_an_illegal_plan_is_dropped_if_its_method_ignores_a_rule_and_is_an_error_if_not():
    plan = cpsolve.solve(POCKET).plan
    late, urgent = plan[:1] + plan, replace(POCKET, deadline=[6, 6])

    def submit(search):
        for each in (late, plan):
            search.submit(each)
            yield 0

    ignoring = Method("a", submit, None, set(), lambda _: 1, ignores={"deadline"})
    search = search_by([ignoring], urgent)
    assert [search.plan for _ in islice(search.turns(), 2)] == [None, plan]
    with pytest.raises(cpsolve.IllegalPlanError, match="deadline"):
        next(search_by([replace(ignoring, keeps={"deadline"})], urgent).turns())
