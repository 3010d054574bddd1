"""Plan files, from us and from other solvers."""

import json

import pytest

from cpsolve.core.errors import InputError
from cpsolve.core.result import Proof, Result
from cpsolve.core.statement import Status
from cpsolve.formats import plans
from cpsolve.formats.plans import Entry

PLAN = (((0, 0), (2, 1)), ((1, 0), (2, -1)))
STEPS = "0:(0,0),(2,1),\n1:(1,0),(2,-1),\n"


def schedule(**paths):
    return "schedule:\n" + "".join(
        f"  {name}:\n" + "".join(f"  - {{x: {x}, y: {y}, t: {t}}}\n" for x, y, t in path)
        for name, path in paths.items()
    )


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "plan").write_text(text)
        return plans.read(tmp_path / "plan")

    return read


def test_our_own_results_are_read_back(read):
    rest = {"lower_bound": 1, "backend": "cp", "proof": Proof.BFS, "solver_calls": 0, "seconds": 0}
    results = [
        Result(status=Status.OPTIMAL, plan=PLAN, **rest),
        Result(status=Status.UNKNOWN, plan=None, **rest),
    ]
    text = "\n\n".join(json.dumps(result.to_json()) for result in results)
    assert read(text) == [Entry(plan=PLAN, steps=1, status="optimal", line=1), Entry(line=3)]


def test_json_may_be_pretty_printed_in_an_array_with_keys_of_its_own(read):
    text = json.dumps([{"status": "unsolvable"}, {"plan": PLAN, "by": "me"}], indent=1)
    assert read("\n" + text) == [Entry(status="unsolvable", line=3), Entry(plan=PLAN, line=6)]


def test_a_comma_may_follow_the_last_object_of_an_array(read):
    assert read(f"[{json.dumps({'plan': PLAN})},]") == [Entry(plan=PLAN, line=1)]


def test_the_visualizer_format_has_no_spaces_and_a_last_comma():
    assert plans.write_visualizer(PLAN) == STEPS


@pytest.mark.parametrize(
    "text",
    [
        STEPS,
        "agents=2\nsolved=1\nstarts=(0,0),(2,1),\nsolution=\n" + STEPS,
        "0: (0, 0), (2, 1)\n\n1: (1, 0), (2, -1)",
        "0:(0,0,X_PLUS),(2,1,Y_MINUS),\n1:(1,0,X_PLUS),(2,-1,Y_MINUS),\n",
    ],
)
def test_other_solvers_steps_are_read(read, text):
    assert [claim.plan for claim in read(text)] == [PLAN]


def test_paths_give_the_row_first_and_a_short_one_waits_at_its_end(read):
    text = "Agent 0: (0,1)->(0,2)->(1,2)->\nAgent 1:(5, 4) -> (5, 3)\n"
    plan = (((1, 0), (4, 5)), ((2, 0), (3, 5)), ((2, 1), (3, 5)))
    assert read(text * 2) == [Entry(plan=plan, line=1), Entry(plan=plan, line=3)]


def test_a_schedule_may_give_a_wait_by_its_ends(read):
    text = "statistics:\n  cost: 3\n" + schedule(a=[(1, 2, 0), (1, 2, 2), (1, 3, 3)], b=[(5, 4, 0)])
    assert read(text)[0].plan == (*[((1, 2), (5, 4))] * 3, ((1, 3), (5, 4)))


def test_a_schedule_with_an_agent_left_out_claims_no_plan(read):
    (claim,) = read(schedule(a=[(0, 0, 0)]) + "  b:\n    []\n")
    assert (claim.plan, claim.status) == (None, "unknown")


@pytest.mark.parametrize(
    ("written", "names", "outcome"),
    [
        ("a b", "b a", [1, 0]),
        ("agent0 agent1", "agent1 agent0", [1, 0]),
        ("agent0 agent1", "agent1 agent0", [0, 1]),
        ("agent1 agent0", "0 1", [1, 0]),
        ("b a", "a b c", [1, 0]),
        ("agent0 agent1", "agent1 agent2", [0, 1]),
        ("p q", "a b", "the puzzle has no 'p'"),
        ("a c", "a b c", "there is no path for 'b'"),
    ],
)
def test_a_schedule_is_matched_to_the_agents_by_name_or_by_position(read, written, names, outcome):
    (claim,) = read(schedule(**{name: [(x, 0, 0)] for x, name in enumerate(written.split())}))
    if isinstance(outcome, str):
        with pytest.raises(InputError, match=f"plan:1: {outcome}"):
            claim.in_order(names.split(), ((0, 0), (1, 0)))
    else:
        start = tuple((x, 0) for x in outcome)
        assert claim.in_order(names.split(), start).plan[0] == start


def test_each_step_zero_begins_a_plan_and_a_failed_run_claims_none(read):
    assert read(STEPS + "solved=0\n" + STEPS) == [
        Entry(plan=PLAN, line=1),
        Entry(line=3),
        Entry(plan=PLAN, line=4),
    ]


@pytest.mark.parametrize("tried", ["", "solution=\n", "solution=\n" + STEPS])
def test_what_a_failed_run_tried_is_no_plan_and_its_costs_are_not_the_next_runs(read, tried):
    failed, solved = "agents=2\nsolved=0\nsoc=9\n", "agents=2\nsolved=1\nmakespan=1\nsolution=\n"
    claims = read(failed + tried + solved + STEPS)
    assert [(each.plan, each.steps, each.sum_of_costs) for each in claims] == [
        (None, None, None),
        (PLAN, 1, None),
    ]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\n", 1, "the file is empty"),
        ("[]", 1, "the file holds no plan"),
        ("solved=1\n", 1, "the file holds no plan"),
        ("7\n", 1, "expected JSON, or a step"),
        ('{"plan": null}\n{"plan": [[[0, 0]]', 2, "bad JSON: it is cut short"),
        ('[{"plan": null},\n{"plan": null}', 2, "bad JSON: it is cut short"),
        ("[" * 100_000, 1, "bad JSON: nested too deep"),
        ("[[[0, 0]]]", 1, "expected a JSON object"),
        ('{"version": 2, "plan": null}', 1, '"version" is 2, but this cpsolve reads only'),
        ('{"version": "1", "plan": null}', 1, '"version" must be a whole number'),
        ('{"steps": 3}', 1, 'the object has no "plan"'),
        ('{"plan": null, "steps": "3"}', 1, '"steps" must be'),
        ('{"plan": null, "status": 3}', 1, '"status" must be'),
        ('{"plan": []}', 1, '"plan" must be'),
        ('{"plan": [3]}', 1, "plan[0] is not a list"),
        ('{"plan": [[[0, 0], [0, 0.5]]]}', 1, "plan[0][1] is not [x, y]"),
        ('{"plan": [[[0, true]]]}', 1, "plan[0][0] is not [x, y]"),
        ('{"plan": [[[0, NaN]]]}', 1, "plan[0][0] is not [x, y]"),
        (STEPS[:-4], 2, "expected JSON, or a step"),
        (STEPS[:-8], 2, "step 1 has 1 position but step 0 has 2"),
        (STEPS.replace("1:", "2:"), 2, "expected step 1, found step 2"),
        ("Agent 0: (0,0)->\nAgent 2: (1,1)->\n", 2, "expected agent 1, found agent 2"),
        ("Agent 0: (0,0)->(1,\n", 1, "expected a path such as"),
        ("Agent 0: (0,0)->\nAgent 1: \n", 2, "expected a path such as"),
        (schedule(a=[(0, 0, 1)]), 3, "a state of 'a' has t: 1, but t: 0 was expected"),
        (schedule(a=[(0, 0, 0), (1, 0, 2)]), 4, "a state of 'a' has t: 2, but t: 1"),
        (schedule(a=[(0, 0, 0), (1, 0, 0)]), 4, "a state of 'a' has t: 0, but t: 1"),
        (schedule(a=[(0, 0, 0), (0, 0, 0), (0, 0, 5)]), 4, "a state of 'a' has t: 0, but t: 1"),
        (schedule(a=[(0, 0.5, 0)]), 3, "'y' must be a plain whole number"),
        (schedule(a=[(0, 0, 0), (0, 0, 10**9)]), 4, "too large"),
        (schedule(**{f"a{n}": [(0, 0, 0), (0, 0, 10**6)] for n in range(30)}), 4, "too large"),
        ("soc=many\n" + STEPS, 1, "expected a whole number after `soc=`"),
        ("1:(0,0),\n", 1, "expected step 0, found step 1"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_plan_is_refused_at_its_line(read, text, line, cause):
    with pytest.raises(InputError) as caught:
        read(text)
    assert caught.value.line == line
    assert caught.value.cause.startswith(cause)


def test_a_schedule_whose_t_is_the_cost_so_far_has_a_state_for_each_step(tmp_path):
    path = tmp_path / "plan.yaml"
    path.write_text(schedule(a=[(0, 0, 0), (0, 0, 0), (1, 0, 1), (1, 0, 2), (0, 0, 3)]))
    assert [x for ((x, _),) in plans.read(path)[0].plan] == [0, 0, 1, 1, 0]
