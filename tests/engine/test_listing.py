"""`explain --list`, which prints a model's constraints."""

import re
from collections import Counter
from pathlib import Path

import pytest
from commands import run
from folders import EXAMPLES
from ortools.sat.python.cp_model import CpModel, Domain

from cpsolve.engine import listing


def explain(case, options):
    return run("explain", str(EXAMPLES / case), *options.split())


def test_each_kind_of_constraint_is_written_as_it_was_added():
    model = CpModel()
    a, b, nameless = (model.new_bool_var(name) for name in ("a", "b", ""))
    twins = [model.new_bool_var("twin") for _ in range(2)]
    x = model.new_int_var_from_domain(Domain.from_values([0, 1, 2, 5]), "x")
    y = model.new_int_var(-3, 3, "y")
    expected = {
        "~a | b | false": model.add_bool_or(~a, b, False),
        "false": model.add_bool_or([]),
        "a & ~b => #2 & true": model.add_bool_and(nameless, True).only_enforce_if(a, ~b),
        "twin#3 ^ twin#4": model.add_bool_xor(twins),
        "at_most_one(a, ~b)": model.add_at_most_one(a, ~b),
        "exactly_one(a, b)": model.add_exactly_one(a, b),
        "y - 2*x <= 3": model.add(y - 2 * x + 1 <= 4),
        "x + y >= 1": model.add(x + y > 0),
        "x - y != 0": model.add(x != y),
        "b => x == 5": model.add(x == 5).only_enforce_if(b),
        "x + y in {1..4}": model.add_linear_constraint(x + y, 1, 4),
        "all_different(x, y + 1)": model.add_all_different(x, y + 1),
        "(x, y) in {(0, 1), (2, 3)}": model.add_allowed_assignments([x, y], [(0, 1), (2, 3)]),
        "(x, y) not in {(5, -1)}": model.add_forbidden_assignments([x, y], [(5, -1)]),
        "lin_max(target=x, exprs=[y, 2])": model.add_max_equality(x, [y, 2]),
        "circuit(tails=[0], heads=[1], literals=[~a])": model.add_circuit([(0, 1, ~a)]),
    }
    domains = ["domain: x in {0..2, 5}", "domain: y in {-3..3}"]
    assert listing.listing(model.proto).split("\n") == domains + [f"build: {e}" for e in expected]


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("pocket.in", "--horizon 5"),
        ("pocket.in", "--horizon 5 --model integer --leave-at-goal --no-following"),
        ("hooks.in", "--horizon 2"),
        ("hooks.in", "--horizon 2 --model integer"),
        ("jam.in", "--horizon 1 --format rush"),
    ],
)
def test_every_constraint_is_listed_under_its_rule_and_every_variable_has_a_name(case, options):
    text = explain(case, f"{options} --list").stdout
    listed = Counter(re.findall(r"^  (?!domain)(\w+): ", text, re.MULTILINE))
    counted = re.findall(r"^ +([\d,]+) (\w+)$", text, re.MULTILINE)
    assert len(listed) >= 4
    assert listed == {rule: int(number.replace(",", "")) for number, rule in counted}
    assert "#" not in text


def test_a_swap_reads_as_a_clause():
    clause = "never_swap: ~at[2][a][1,0] | ~at[3][a][2,0] | direction[2][1,0>2,0]\n"
    assert clause in explain("pocket.in", "--horizon 5 --list").stdout


def test_an_exported_model_names_the_rules_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explain("pocket.in", "--horizon 5 --export model.pbtxt")
    assert 'name: "never_swap"' in Path("model.pbtxt").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--list needs --horizon"),
        ("--horizon 5 --export model.cnf", "not both"),
        ("--horizon 5 --objective sum-of-costs", "are for the makespan"),
        ("--horizon 5", "too large"),
    ],
)
def test_what_cannot_be_listed_is_refused(options, cause, monkeypatch):
    monkeypatch.setattr(listing, "MOST_CONSTRAINTS", 10)
    refusal = explain("pocket.in", f"{options} --list")
    assert (refusal.exit_code, cause in refusal.stderr) == (2, True)
