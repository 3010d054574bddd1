"""Each rule of each puzzle, on every model at every strength, and on the other backends."""

import pytest
from drawn import agents, blocks

from cpsolve import solve

WAYS = [
    *({"model": m, "prune": k, "backend": "cp"} for m in ("boolean", "integer") for k in (0, 1, 2)),
    {},
    {"backend": "bfs"},
]
PROVING = [{}, {"prune": 3}, {"prune": 3, "model": "integer"}, {"backend": "bfs"}]


def ways(options):
    names = ["-".join(map(str, way.values())) or "default" for way in options]
    return pytest.mark.parametrize("way", options, ids=names)


on_agents = ways([*WAYS, {"backend": "groups"}])
on_blocks = ways(WAYS)


@on_agents
def test_an_agent_may_follow_into_a_cell_being_left(way):
    assert solve(agents("ab.", ".ab"), **way).answer == 1


@on_agents
def test_agents_may_not_swap(way):
    assert solve(agents("ab ..", "ba .."), **way).answer == 3


@on_agents
def test_agents_may_not_share_a_cell(way):
    assert solve(agents("#a# b.B #A#"), **way).answer == 3


@on_agents
def test_agents_may_rotate_round_a_full_cycle(way):
    assert solve(agents("ab dc", "da cb"), **way).answer == 1


@on_agents
def test_an_agent_may_leave_its_goal_to_let_another_by(way):
    result = solve(agents("ab. #.#", ".ba #.#"), **way)
    assert result.answer == 2
    assert [state[1] for state in result.plan] == [(1, 0), (1, 1), (1, 0)]


@on_agents
def test_agents_on_their_goals_need_no_step(way):
    assert solve(agents("a.b", "a.b"), **way).plan == (((0, 0), (2, 0)),)


@ways([*PROVING, {"backend": "groups"}])
def test_agents_that_cannot_pass_are_named_without_the_bystander(way):
    result = solve(agents("a.b. #### c...", "b.a. #### ...c"), **way)
    assert (result.answer, result.plan, result.lower_bound) == (-1, None, None)
    assert result.reason == "agents a and b cannot get past each other to their goals"


@ways([*PROVING, {"prune": 1}, {"backend": "groups"}])
def test_an_unreachable_goal_is_named(way):
    assert solve(agents("aAb#B"), **way).reason == "agent b cannot reach its goal"


@ways([*PROVING, {"backend": "groups"}])
def test_three_agents_on_a_ring_keep_their_order_though_any_two_can_trade(way):
    result = solve(agents("abc .#. ...", "bac .#. ..."), **way)
    assert (result.answer, result.reason[:17]) == (-1, "agents a, b and c")


@on_blocks
def test_boxes_that_touch_are_already_apart(way):
    assert solve(blocks("AAB A.B CCC"), **way).plan == (((0, 0),) * 3,)


@on_blocks
def test_boxes_that_share_only_an_empty_corner_are_not_apart(way):
    assert solve(blocks("AA. A.B .BB"), **way).answer == 1


@on_blocks
def test_pieces_slide_round_each_other_not_through(way):
    assert solve(blocks("A.A A.A ABA AAA"), **way).answer == 3


@on_blocks
def test_only_one_piece_slides_in_a_step(way):
    assert solve(blocks("BA.. AAAA ..AC"), **way).answer == 1 + 1


@on_blocks
def test_one_piece_is_apart(way):
    assert solve(blocks("AA"), **way).answer == 0


@ways([*PROVING, {"prune": 2}])
def test_a_locked_pair_is_unsolvable_though_a_third_piece_is_free(way):
    result = solve(blocks("AAA. ABAC AAA."), **way)
    assert (result.answer, result.reason) == (-1, "pieces A and B are locked together")


@ways(PROVING)
def test_three_pieces_can_be_locked_though_no_two_are(way):
    puzzle = blocks("AACB BAAB CBAB")
    assert all(solve(puzzle.subset(pair), **way).answer >= 0 for pair in ([0, 1], [0, 2], [1, 2]))
    assert solve(puzzle, **way).answer == -1


@ways([{"prune": 0}, {"prune": 1}])
def test_pruning_too_weak_to_prove_unsolvable_ends_as_unknown(way):
    def limit(progress):
        if progress.lower_bound > 10:
            raise MemoryError

    result = solve(agents("a.b", "b.a"), on_progress=limit, **way)
    assert (result.status, result.answer, result.steps) == ("unknown", None, None)
    assert (result.proof, result.lower_bound > 10, result.solver_calls > 2) == (
        "cp-sat",
        True,
        True,
    )
