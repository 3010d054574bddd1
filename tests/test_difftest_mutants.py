"""Each rule of each model is broken in turn, and `diff` must notice within 200 cases."""

import re
from dataclasses import replace

import pytest

from cpsolve.difftest import campaign
from cpsolve.difftest.examine import shrink
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.engine import catalog
from cpsolve.engine.catalog import source
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
from cpsolve.puzzles.blocks.pruning import BlockPruning
from cpsolve.runtime.python_file import PythonFile

# The mutants of the model of the sum of costs are in test_sum_of_costs.py.
NAMES = [name for name in catalog.NAMES if name != "agents_sum_of_costs"]
RULE_CALL = re.compile(r"^( +)([a-z_]+)\(model, .*\)$", re.MULTILINE)
DROPPED = [
    (model, call[0])
    for model in NAMES
    for call in RULE_CALL.finditer(source(model))
    if call[2] != "never_follow"  # The optional rules have their mutants in test_variants.py.
    # Without a rule that the others imply, a model is still right.
    if not re.search(rf'def {call[2]}\([^)]*\) -> None:\s+"""Redundant', source(model))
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
            r"\[-1\], puzzle.goals",
            "[-2:][0], puzzle.goals",
        )
        for model in NAMES
        if model.startswith("agents")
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


def first_failure(format, model=None):
    summary, trial = campaign.Summary(), ModelTrial(model=model)
    orders = campaign.orders(FORMATS[format], Recipe(wild=True), 1, 200, for_a_program=False)
    campaign.run(trial, orders, summary)
    assert summary.failure, "200 cases found nothing"
    assert summary.failure.verdict.kind in ("wrong-answer", "illegal-plan")
    assert not summary.undecided
    return summary.failure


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
