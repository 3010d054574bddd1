"""The certificates that `solve` writes hold, and claim just what their evidence proves."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from certified import derived, verified
from commands import run
from drawn import agents, blocks, open_field, random_agents, random_fleet
from folders import EXAMPLES

from bfs_reference.verify import main
from cpsolve import Rush, StopSearch, read, solve
from cpsolve.api import backends, certificates
from cpsolve.core.statement import Statement
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents import AGENTS, solving
from cpsolve.puzzles.agents.puzzle import floor_of

pytestmark = pytest.mark.usefixtures("in_tmp_path")

POCKET = "5 2 2\naB.Ab\n#.###\n"


def crowded_teams(seed):
    """Teams on a small map, which flows and assignments bound better than distances do."""
    rng, puzzle = Random(seed), random_agents(seed, 5, 3, 5)
    floor, step = floor_of(puzzle), rng.randint(1, 5)
    rules = [
        {"goals": (), "potential_goals": [puzzle.goals[:4]] * 4 + [puzzle.goals[3:]]},
        {"leave_at_goal": True},
        {"release": rng.choices([0, 0, 1, 4], k=5)},
        {"deadline": [step + 1] * 5},
        {"closed": [(rng.choice(floor), step, rng.choice([step, None]))]},
    ]
    chosen = {key: value for rule in rules if rng.random() < 0.3 for key, value in rule.items()}
    return replace(puzzle, any_goal="goals" not in chosen, **chosen)


def test_the_verifier_derives_each_priced_bound_exactly(monkeypatch):
    monkeypatch.setattr(solving, "EVIDENCE_TURNS", 12)
    fleets = [replace(random_fleet(seed, 4, 3, 3), objective="sum-of-costs") for seed in range(50)]
    seen = set()
    for puzzle in [*fleets, *map(crowded_teams, range(150))]:
        settings = Settings(certificate=True, answer_only=True)
        result = backends.run(SearchState(AGENTS, puzzle), settings, solving.find_evidence)
        certificate = certificates.certificate_of(puzzle, result)
        assert derived(certificate) == certificate["lower_bound"] == result.lower_bound
        seen |= {
            result.proof,
            *(k for k, v in certificate["evidence"].get("prices", {}).items() if v),
        }
    assert seen >= {"distance", "assignment", "flow", "lagrangian"}
    assert seen >= {"cells", "edges", "goals", "head_ons", "passings"}


@pytest.mark.parametrize(
    "puzzle",
    [
        agents("aB.Ab #.###"),
        replace(agents("aB.Ab #.###"), objective="sum-of-costs"),
        replace(agents("aB.Ab #.###"), deadline=[4, 4]),
        replace(agents("aB.Ab #.###"), heading=["east", None], stops=[[], [(1, 1)]]),
        blocks("aaa a.b a.."),
        blocks("aaa aba aaa"),
        Rush(("..B.", "AAB.", "...x", ".CC.")),
        Rush(("..B.", "AAB.", "..B.", "CC..")),
    ],
)
def test_a_small_puzzle_is_certified_in_full_whatever_proved_it(puzzle):
    result = solve(puzzle, certificate=True)
    best = f"legal, cost {result.cost}; no plan costs less than {result.cost}"
    assert verified(result.certificate) == (best if result.plan else "no plan exists")
    assert result.certificate["lower_bound"] == result.lower_bound
    assert solve(puzzle).certificate is None


def test_the_few_agents_that_are_stuck_are_named_among_many(monkeypatch):
    monkeypatch.setattr(certificates, "GLANCE_STATES", 1)
    puzzle = agents("ef.... gh.... ###### abcd.#", "..ef.. ..gh.. ###### bacd.#")
    certificate = solve(puzzle, certificate=True).certificate
    assert (certificate["evidence"], verified(certificate)) == (
        {"pieces": [0, 1]},
        "no plan exists",
    )


def test_a_stopped_solve_keeps_the_evidence_that_it_has():
    def stop(progress):
        if progress.lower_bound:
            raise StopSearch

    result = solve(agents("aB.Ab #.###"), certificate=True, on_progress=stop)
    assert derived(result.certificate) == result.lower_bound == 3


def test_each_case_gets_a_line_which_check_reads_as_its_plan(capsys):
    Path("two.in").write_text(POCKET + "4 1 2\naBAb\n")
    solved = run("solve two.in -q --jobs 2 --objective sum-of-costs --certificate c.json")
    assert (solved.stdout, solved.stderr) == ("11\n-1\n", "")
    assert main("c.json") == 0
    assert capsys.readouterr().out == "legal, cost 11; no plan costs less than 11\nno plan exists\n"
    assert "case 1: legal" in run("check two.in c.json").stdout

    Path("other.in").write_text(POCKET.replace("#.###", "#..##") + "4 1 2\naBAb\n")
    for words, key in [("other.in", "rows"), ("two.in --no-following", "no_following")]:
        refused = run(f"check {words} c.json")
        assert refused.exit_code == 2
        assert "c.json:1: the certificate is for another puzzle" in refused.stderr
        assert key in refused.stderr


def test_a_certificate_says_when_it_proves_less(monkeypatch):
    monkeypatch.setattr(certificates, "MOST_STATES", 1)
    monkeypatch.setattr(certificates, "GLANCE_STATES", 1)
    solved = run("solve -q --certificate c.json", stdin=POCKET)
    assert solved.stderr == "case 1: the certificate proves less: a bound of 3, and not 6\n"
    assert verified(json.loads(Path("c.json").read_text())).endswith("no plan costs less than 3")


def test_under_a_rule_the_certificate_is_for_the_puzzle_without_it(capsys):
    Path("late.py").write_text(
        "def add(model, puzzle, at):\n    model.add_bool_or([len(at) > 7])\n"
    )
    solved = run("solve --rule late.py --certificate c.json", stdin=POCKET)
    assert solved.stdout == "7\n"
    assert "the certificate is for the puzzle without late.py" in solved.stderr
    assert main("c.json") == 0
    assert capsys.readouterr().out == (
        "legal, cost 7; no plan costs less than 6 (for the puzzle without 'late.py')\n"
    )


def test_a_puzzle_file_is_refused():
    files = EXAMPLES / "tiles.in", "--puzzle", EXAMPLES / "tiles.py"
    refused = run("solve --certificate c.json", *files)
    assert (refused.exit_code, refused.stdout, Path("c.json").exists()) == (2, "", False)
    assert "can have no certificate" in refused.stderr
    with pytest.raises(ValueError, match="can have no certificate"):
        solve(read(files[0], puzzle=files[2])[0], certificate=True)


def test_diff_finds_a_bound_that_is_too_high_among_a_hundred_agents(monkeypatch):
    puzzle = open_field(16, 100)
    rows = (
        f"- {{start: {list(a)}, goal: {list(b)}}}\n"
        for a, b in zip(puzzle.starts, puzzle.goals, strict=True)
    )
    Path("big.yaml").write_text(
        f"map: {{dimensions: [16, 16], obstacles: []}}\nagents:\n{''.join(rows)}"
    )
    monkeypatch.setattr("cpsolve.difftest.examine.SECONDS_TO_SHRINK", 0)
    monkeypatch.setattr("cpsolve.difftest.model_trial.truth", lambda *_: Statement())
    assert "1 agreed" in run("diff big.yaml --jobs 1").stdout

    def one_too_high(state, bound):
        raise_bound(state, replace(bound, value=bound.value + 1))

    raise_bound = SearchState.raise_bound
    monkeypatch.setattr(SearchState, "raise_bound", one_too_high)
    found = run("diff big.yaml --jobs 1 --objective sum-of-costs --time-limit 0.5")
    assert found.exit_code == 1
    assert "wrong answer: the certificate is rejected: the evidence proves only" in found.stdout
    assert "expected:  unknown" in found.stdout
