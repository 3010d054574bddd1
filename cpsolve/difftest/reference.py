"""What cases are judged by: their right answers, and what their contest promises."""

from dataclasses import replace

from cpsolve.api.checking import check
from cpsolve.api.reading import Document
from cpsolve.api.solving import solve_with
from cpsolve.core.result import Proof, Result
from cpsolve.core.statement import Statement, Status
from cpsolve.engine.settings import Settings
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.puzzles.generating import QUICK_STATES


def truth(puzzle: Puzzle, settings: Settings | None = None) -> Statement:
    """A case's right answer, with a replayed plan. After a limit the answer is None.

    A small BFS is tried first. If that is not enough, the case is solved under the settings.
    """
    kind = type_of(puzzle)
    outcome = kind.reference(puzzle, state_limit=QUICK_STATES)
    if outcome.status == "unknown":
        result = solve_with(puzzle, settings or Settings())
        rests_on_a_users_model = result.plan and result.reason and result.proof is not Proof.BFS
        return replace(result, status=Status.FEASIBLE) if rests_on_a_users_model else result
    if outcome.plan is None:
        return Statement(status=Status.UNSOLVABLE)
    check(puzzle, outcome.plan)
    return Statement(
        status=Status.OPTIMAL,
        plan=outcome.plan,
        steps=len(outcome.plan) - 1,
        sum_of_costs=kind.sum_of_costs(puzzle, outcome.plan),
        objective=kind.objective(puzzle),
    )


def is_large(truth: Statement) -> bool:
    """Whether the case was beyond a small BFS, so that it took a whole solve."""
    return isinstance(truth, Result)


def broken_guarantees(document: Document) -> list[str]:
    """One `file:line: cause` for each guarantee that the file breaks."""
    format = document.format.plain or document.format
    if not (contest := format.contest):
        return []
    found, most = list(document.notes), format.most_cases
    if len(document.puzzles) > most:
        found.append((document.lines[most], f"there are more than {most} cases"))
    for line, puzzle in zip(document.lines, document.puzzles, strict=True):
        found += [(line + below, cause) for below, cause in contest.violations(puzzle)]
        if contest.surely_solvable and not contest.surely_solvable(puzzle):
            answer = truth(puzzle).answer
            if answer is None:
                found.append((line, "a limit was reached before the case was shown to be solvable"))
            elif answer < 0:
                found.append((line, "the case is unsolvable"))
    return [f"{document.name}:{line}: {cause}" for line, cause in sorted(found)]
