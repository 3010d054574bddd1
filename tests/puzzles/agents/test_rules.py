"""Each rule of the agents, on every model at every strength, and on the other backends."""

from drawn import agents
from ways import PROVING, WAYS, ways

from cpsolve import solve

on_agents = ways([*WAYS, {"backend": "groups"}])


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
