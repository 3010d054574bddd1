"""Each rule of each model is broken in turn, and `diff` must notice within 200 cases."""

import re
from dataclasses import replace

import pytest
from drawn import SITE_RULES

from cpsolve import Agents
from cpsolve.difftest import campaign
from cpsolve.difftest.examine import examine, shrink
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.engine import catalog
from cpsolve.engine.catalog import source
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents.pruning.strengths import AgentPruning
from cpsolve.puzzles.blocks.pruning import BlockPruning
from cpsolve.runtime.python_file import PythonFile

pytestmark = pytest.mark.slow

# The mutants of the model of the sum of costs are in puzzles/agents/proofs/test_sum_of_costs.py.
NAMES = [name for name in catalog.NAMES if name != "agents_sum_of_costs"]
AGENTS = [name for name in NAMES if name.startswith("agents")]
COSTS = {"objective": "sum-of-costs"}
CHOICE = {"site_rules": ("potential_goals",)}
ANY_GOAL = {"site_rules": ("release",), "variant": {"any_goal": True}}
FLEET_RULES = {
    "start_with_the_heading": "heading",
    "turn_or_step_forward": "heading",
    "end_with_the_goal_heading": "goal_heading",
    "serve_the_stops": "stops",
}
RULE_CALL = re.compile(r"^( +)([a-z_]+)\(model, .*\)$", re.MULTILINE)
DROPPED = [
    (model, call[0])
    for model in NAMES
    for call in RULE_CALL.finditer(source(model))
    # The other optional rules have their mutants below, and in test_optional_rules.py.
    if call[2] not in (*SITE_RULES, *FLEET_RULES)
    if call[2] not in ("stay_put", "never_follow", "minimise_the_sum_of_costs")
    # A model is still right without a rule that the others imply, or one that breaks symmetry.
    if not re.search(
        rf'def {call[2]}\([^)]*\) -> None:\s+"""(Redundant|Break symmetry)', source(model)
    )
]

NO_FOLLOWING = {
    "agents_boolean": """
    for now, then in pairwise(at):
        for a in range(len(now)):
            for b in set(range(len(now))) - {a}:
                for cell in now[a].keys() & then[b].keys():
                    model.add_bool_or([~now[a][cell], ~then[b][cell]])
""",
    "agents_integer": """
    for now, then in pairwise(cell):
        for a in range(len(now)):
            for b in set(range(len(now))) - {a}:
                model.add(now[a] != then[b])
""",
}
BOX = "together = puzzle.box_offsets"
REWRITTEN = {
    "rush: through walls": ("rush_boolean", r", cell in puzzle.walls", ""),
    "rush: over cars": ("rush_boolean", r"product\((.*)\):", r"zip(\1):"),
    "rush: a place short": ("rush_boolean", r"now\[0\]\[-2\]", "now[0][-3]"),
    "rush: one order for all": ("rush_boolean", r"if lane & lanes\[later\]", "if False"),
    **{
        f"{model}: no following": (model, r"\n(?=    return Encoding)", rule)
        for model, rule in NO_FOLLOWING.items()
    },
    **{
        f"{model}: the goal a step early": (
            model,
            r"\[-1\](?=, puzzle.allowed_goals|\)\n)",
            "[-2:][0]",
        )
        for model in AGENTS
    },
    **{
        f"{model}: boxes {shift:+} wide": (
            model,
            rf"( +){BOX}.*",
            rf"\g<0>\n\1together = together._replace(max_x=together.max_x + {shift})",
        )
        for model in NAMES
        if model.startswith("blocks")
        for shift in (1, -1)
    },
}


def first_failure(format, model=None, **recipe):
    summary, trial = campaign.Summary(), ModelTrial(model=model)
    orders = campaign.orders(
        FORMATS[format], Recipe(wild=True, **recipe), 1, 200, for_a_program=False
    )
    campaign.run(trial, orders, summary)
    assert summary.failure, "200 cases found nothing"
    assert summary.failure.verdict.kind in ("wrong-answer", "illegal-plan")
    assert not summary.undecided
    return summary.failure


def verdict_on(puzzle, model):
    return examine(ModelTrial(model=model), Input(FORMATS["yaml"], (puzzle,))).verdict


def mutant(model, pattern, replacement):
    text, changes = re.subn(pattern, replacement, source(model), count=1)
    assert changes
    return PythonFile("mutant.py", text)


def format_for(model):
    return {"agents": "halloween", "blocks": "unlock", "rush": "rush"}[model.split("_")[0]]


def test_every_model_has_its_rules_among_the_mutants():
    for model in NAMES:
        calls = " ".join(call for name, call in DROPPED if name == model)
        assert "never_" in calls


@pytest.mark.parametrize(("model", "call"), DROPPED, ids=str.strip)
def test_a_dropped_rule_is_caught(model, call):
    indent = call[: -len(call.lstrip())]
    first_failure(format_for(model), mutant(model, re.escape(call), indent + "pass"))


@pytest.mark.parametrize("name", REWRITTEN)
def test_a_changed_rule_is_caught(name):
    model, pattern, replacement = REWRITTEN[name]
    first_failure(format_for(model), mutant(model, pattern, replacement))


@pytest.mark.parametrize(
    ("model", "variant", "function"),
    [
        *((model, {}, function) for model in AGENTS for function in SITE_RULES),
        # Under the sum of costs, the candidates already leave out what is too early or too late.
        ("agents_teams", COSTS, "never_go_the_wrong_way"),
        ("agents_teams", COSTS, "keep_off_closed_cells"),
        # This model's windows already leave out closed cells and moves before a release.
        ("agents_sum_of_costs", COSTS, "never_go_the_wrong_way"),
        ("agents_sum_of_costs", COSTS, "meet_the_deadline"),
    ],
)
def test_a_dropped_site_rule_is_caught(model, variant, function):
    loose = mutant(model, rf"  {function}\(model, .*", "  pass")
    first_failure("yaml", loose, variant=variant, site_rules=(SITE_RULES[function],))


@pytest.mark.parametrize(("function", "rule"), FLEET_RULES.items())
def test_a_dropped_rule_of_turning_or_of_stops_is_caught(function, rule):
    loose = mutant("agents_boolean", rf"  {function}\(model, .*", "  pass")
    first_failure("yaml", loose, site_rules=(rule,))


@pytest.mark.parametrize("model", AGENTS)
def test_ending_on_a_goal_that_closes_later_is_caught(model):
    loose = mutant(model, r"since = .*", "since = first")
    puzzle = Agents([".."], [(0, 0)], [(1, 0)], closed=[((1, 0), 5, 6)])
    assert "closed at steps 5 to 6" in verdict_on(puzzle, loose).cause


def test_a_team_that_ignores_a_release_is_caught_under_the_sum_of_costs():
    """Pruning holds each agent to its release, so this takes a team mate's candidates."""
    loose = mutant("agents_teams", r"  wait_for_the_release\(model, .*", "  pass")
    puzzle = Agents(["...."], [(0, 0), (1, 0)], [(2, 0), (3, 0)], release=[0, 4], any_goal=True)
    assert "must wait" in verdict_on(replace(puzzle, **COSTS), loose).cause


@pytest.mark.parametrize(
    ("goals", "recipe"),
    [
        ("[frozenset([min(g)]) for g in puzzle.allowed_goals]", CHOICE),
        ("[frozenset().union(*puzzle.allowed_goals) for _ in puzzle.names]", CHOICE),
        ("[frozenset([max(goals)]) for goals in puzzle.allowed_goals]", ANY_GOAL),
    ],
    ids=["only one goal", "anyone's goal", "one goal for all"],
)
@pytest.mark.parametrize("model", AGENTS)
def test_a_wrong_choice_of_goals_is_caught(model, goals, recipe):
    first_failure("yaml", mutant(model, r"puzzle\.allowed_goals", goals), **recipe)


def test_a_missing_site_rule_shrinks_to_a_case_with_that_rule_alone():
    loose = mutant("agents_boolean", r"  keep_off_closed_cells\(model, .*", "  pass")
    failure = first_failure("yaml", loose, site_rules=tuple(SITE_RULES.values()), count=2)
    (puzzle,) = shrink(ModelTrial(model=loose), failure).input.puzzles
    assert (len(puzzle.starts), len(puzzle.closed)) == (1, 1)
    assert not any([puzzle.one_way, puzzle.release, puzzle.deadline])


@pytest.mark.parametrize("strength", [1, 2, 3])
@pytest.mark.parametrize(("format", "pruning"), [("mapf", AgentPruning), ("unlock", BlockPruning)])
def test_over_pruning_is_caught_at_every_strength(monkeypatch, format, pruning, strength):
    sound = pruning.candidates

    def without_the_first(places):
        kept = list(places)[len(places) > 1 :]
        return {place: places[place] for place in kept} if isinstance(places, dict) else kept

    def unsound(self, horizon):
        candidates = sound(self, horizon)
        steps = list(candidates.given)
        step = steps[horizon // 2]
        if self.strength == strength and isinstance(step, dict):
            steps[horizon // 2] = {pair: without_the_first(step[pair]) for pair in step}
        elif self.strength == strength:
            steps[horizon // 2] = [without_the_first(cells) for cells in step]
        return replace(candidates, given=steps)

    monkeypatch.setattr(pruning, "candidates", unsound)
    first_failure(format)


@pytest.mark.parametrize("format", ["halloween", "mapf"])
def test_a_missing_swap_rule_shrinks_to_two_agents(format):
    model = mutant("agents_boolean", r"never_swap\(model, .*", "pass")
    failure = shrink(ModelTrial(model=model), first_failure(format, model))
    (puzzle,) = failure.input.puzzles
    assert len(puzzle.starts) == 2
    assert "".join(puzzle.rows).count(".") <= 6
    assert "swap" in failure.verdict.cause


def test_a_missing_overlap_rule_shrinks_to_two_small_pieces():
    model = mutant("blocks_boolean", r"never_overlap\(model, .*", "pass")
    failure = shrink(ModelTrial(model=model), first_failure("unlock", model))
    (puzzle,) = failure.input.puzzles
    assert len(puzzle.pieces) == 2
    assert sum(map(len, puzzle.pieces)) <= 8


def test_a_model_with_no_plan_at_all_fails_at_its_first_horizon():
    never = "    model.add_bool_or([])\n    return Encoding"
    failure = first_failure("mapf", mutant("agents_boolean", "    return Encoding", never))
    assert f"at horizon {failure.answers[0]}: it forbids a legal plan" in failure.verdict.cause
