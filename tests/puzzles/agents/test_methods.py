"""The table of methods: its declarations, its whole models, and the trials that `diff` runs."""

import inspect
from dataclasses import replace

import pytest
from drawn import agents, by_bfs, open_field, random_agents

import cpsolve
from cpsolve.difftest import campaign
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS, rule_files, type_of, with_rules
from cpsolve.puzzles.agents import methods
from cpsolve.puzzles.agents.bounds import flow
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.loop import OWN_RULES
from cpsolve.puzzles.agents.methods import EVERY_RULE, METHODS
from cpsolve.puzzles.agents.plans import makespan
from cpsolve.puzzles.agents.puzzle import RULES
from cpsolve.puzzles.agents.routing import lns
from cpsolve.runtime import kernels

OBJECTIVES = ["makespan", "sum-of-costs"]
LANES = agents("a..A b..B")
FIELDS = {
    **{name: {name: (rule.default or rule.least) + 1} for name, rule in RULES.items()},
    "one_way": {"one_way": [((0, 0), (1, 0))]},
    "closed": {"closed": [((1, 0), 1, 2)]},
    "release": {"release": [1, 0]},
    "deadline": {"deadline": [9, None]},
    "potential_goals": {"goals": (), "potential_goals": [LANES.goals] * 2},
    "heading": {"heading": ["north", None]},
    "goal_heading": {"heading": ["north", None], "goal_heading": ["west", None]},
    "stops": {"stops": [[((2, 0), 1)], []]},
}


def under(rule, objective):
    puzzle = replace(LANES, objective=objective, **FIELDS.get(rule, {}))
    return with_rules(puzzle, rule_files(lambda *_: None)) if rule == OWN_RULES else puzzle


def has_a_turn(method, puzzle):
    """Whether the loop starts a method with this row's declarations."""
    started = []

    def start(search):
        started.append(method)
        yield 0

    row = replace(method, start=start, share=lambda _: 1, needs_plan=False)
    idle = replace(row, start=lambda _: (0 for _ in "."), keeps=EVERY_RULE)
    state = SearchState(type_of(puzzle), puzzle)
    next(methods.search_for(state, Settings(), [row, idle]).turns())
    return bool(started)


def test_every_rule_has_a_case_here():
    assert {*FIELDS, OWN_RULES} == EVERY_RULE


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_a_method_is_left_out_when_any_one_of_its_declarations_is_taken_away(method):
    assert not method.keeps & method.ignores
    for rule in method.keeps | method.ignores:
        puzzle = under(rule, method.objective or "makespan")
        lacking = replace(method, keeps=method.keeps - {rule}, ignores=method.ignores - {rule})
        assert (has_a_turn(method, puzzle), has_a_turn(lacking, puzzle)) == (True, False), rule


@pytest.fixture
def following_is_new(monkeypatch):
    """Make the table what it would be if `no_following` had only just been declared."""
    new = frozenset({"no_following"})

    def forgetful(method):
        if method.keeps is methods.BUILT_IN or method.keeps is EVERY_RULE:
            return method
        return replace(method, keeps=method.keeps - new)

    searches = {way: kept - new for way, kept in methods.JOINT_SEARCHES.items()}
    monkeypatch.setattr(methods, "METHODS", list(map(forgetful, METHODS)))
    monkeypatch.setattr(methods, "JOINT_SEARCHES", searches)
    monkeypatch.setattr(methods, "UNROUTED", new)
    monkeypatch.setattr(methods, "TIDYINGS", {})
    make = Motion.__init__
    monkeypatch.setattr(
        Motion, "__init__", lambda self, puzzle: make(self, replace(puzzle, no_following=False))
    )


@pytest.mark.usefixtures("following_is_new")
@pytest.mark.parametrize("backend", [None, "groups", "cp"])
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_rule_that_only_the_models_know_gets_right_answers(objective, backend):
    proofs = set()
    for puzzle in [agents("aBAb"), *(random_agents(seed, walls=0.1) for seed in range(8))]:
        puzzle = replace(puzzle, objective=objective, no_following=True)
        result = cpsolve.solve(puzzle, backend=backend)
        assert result.answer == by_bfs(puzzle)
        assert result.solver_calls or not result.plan
        proofs.add(result.proof)
    assert proofs == {"distance", "joint-search", "cp-sat"}


@pytest.mark.usefixtures("following_is_new")
def test_a_bound_that_may_ignore_a_new_rule_gets_its_turns():
    (prices,) = (each for each in methods.METHODS if each.name == "the Lagrangian bound")
    methods.METHODS[methods.METHODS.index(prices)] = replace(prices, ignores={"no_following"})
    crossing, seen = replace(agents("#a# b.B #A#"), objective="sum-of-costs"), []
    assert cpsolve.solve(crossing, no_following=True, on_progress=seen.append).answer == 6
    assert any("pricing" in now.activity for now in seen)


def test_lacam_gives_a_first_plan_under_a_deadline_that_it_happens_to_meet(monkeypatch):
    only = [each for each in METHODS if each.name in ("the distances", "LaCAM")]
    monkeypatch.setattr(methods, "METHODS", only)
    jam = open_field(6, 24)
    assert cpsolve.solve(replace(jam, deadline=[1000] * 24)).status == "feasible"
    assert cpsolve.solve(replace(jam, deadline=[10] * 24)).status == "unknown"


PLANTED = {  # The method, the variant that needs it, and a mistake in one of its functions.
    "large neighbourhood search": (
        {"objective": "sum-of-costs"},
        (lns, "_reroute", "add_claims(prices, graph, path, arrival, 1)", "pass"),
    ),
    "negotiation at the bound": (
        {},
        (makespan, "_round", "return bool(conflicted)", "return len(conflicted) > 2"),
    ),
    "the teams' flows": (
        {"any_goal": True},
        (flow, "_augment", "range(-1, 4 if", "range(-1, 3 if"),
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_diff_finds_a_planted_bug(monkeypatch, name):
    variant, (module, function, old, new) = PLANTED[name]
    source = inspect.getsource(getattr(module, function))
    assert old in source
    changed = {}
    exec(source[source.index("def ") :].replace(old, new), vars(module), changed)
    monkeypatch.setattr(module, function, changed[function])
    monkeypatch.setattr(kernels, "_compiled", {})

    summary, recipe = campaign.Summary(), Recipe(wild=True, variant=variant)
    orders = campaign.orders(FORMATS["mapf"], recipe, 1, 60, for_a_program=False)
    campaign.run(ModelTrial(), orders, summary)
    assert summary.failure.verdict.cause.startswith(f"{name} alone")
