"""On a large map an agent's distances are searched only in part, and kept in two bits a cell."""

import pytest
from drawn import agents, random_agents

from cpsolve import Agents, solve
from cpsolve.core.grid import distances, neighbours
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
from cpsolve.puzzles.agents.makespan import negotiation
from cpsolve.puzzles.agents.paths import fields
from cpsolve.puzzles.agents.paths.graph import Graph
from cpsolve.puzzles.agents.puzzle import floor_of


@pytest.mark.parametrize("memory", [1, 1 << 30])
@pytest.mark.parametrize("seed", range(6))
def test_a_field_gives_the_true_distances_as_far_as_was_asked(monkeypatch, seed, memory):
    monkeypatch.setattr(fields, "MARGIN", 1)
    puzzle = random_agents(seed, 9 + seed, 12, count=8, walls=0.3)
    graph, found = Graph.of(puzzle), AgentPruning(puzzle, memory).fields
    for agent, (start, goal) in enumerate(zip(puzzle.starts, puzzle.goals, strict=True)):
        true = distances(goal, set(floor_of(puzzle)))
        assert found.distance(agent) == true.get(start)
        spot = dict(zip(true, graph.spots[graph.numbers(true)].tolist(), strict=True))
        for margin in (0, 1, 3) if start in true else ():
            field = found.field(agent, margin)
            near = {cell for cell in true if true[cell] <= true[start] + margin}
            assert all(field[spot[cell]] for cell in near)
            assert {at for at, code in enumerate(field) if code} <= set(spot.values())
            for cell in near:
                for other in near.intersection([cell, *neighbours(cell)]):
                    change = fields.CHANGE[field[spot[cell]]][field[spot[other]]]
                    assert change == true[other] - true[cell]


def test_a_short_walk_searches_little_of_the_map():
    puzzle = Agents(("." * 400,) * 400, ((5, 5),), ((7, 5),))
    assert 0 < sum(map(bool, AgentPruning(puzzle, 1 << 30).fields.field(0, 0))) < 2000


def test_many_agents_need_few_whole_tables_of_distances(monkeypatch):
    sources, whole = [], Graph.distances
    monkeypatch.setattr(Graph, "distances", lambda g, s: (sources.extend(s), whole(g, s))[1])
    result = solve(random_agents(1, 330, 330, count=100, walls=0))
    assert (result.status, result.proof) == ("optimal", "distance")
    assert len(sources) < 40


def test_a_goal_that_is_cut_off_is_named(monkeypatch):
    monkeypatch.setattr(params, "MOST_TABULATED_CELLS", 0)
    assert solve(agents("aA#b#B")).reason == "agent b cannot reach its goal"


def test_the_router_goes_through_a_filled_doorway_rather_than_wait_until_the_horizon(monkeypatch):
    monkeypatch.setattr(negotiation, "MOST_SWEPT_SPOTS", 0)
    room = " .........#......" * 6
    puzzle = agents(f"a........#...... {room} .........B.....A ........b#...... {room}")
    own = AgentPruning(puzzle, 1 << 30)
    own.strengthen(1)
    paths = negotiation.NegotiatedPaths(negotiation.Layout(own), 200, 1 << 30)
    paths.place([1, 0])
    assert (paths.conflicted(), paths.plan()[40]) == ([0, 1], puzzle.goals)
