"""Tries a CP-SAT model, and the engine round it, on a case whose answer is known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from bfs_reference.replay import RejectedError
from bfs_reference.verify import puzzle_of, verify
from cpsolve.api.backends import run
from cpsolve.api.certificates import certificate_of
from cpsolve.api.solving import solve_with
from cpsolve.core.errors import DisagreementError, IllegalPlanError, InputError
from cpsolve.core.rules import rules_in, site_rules
from cpsolve.core.statement import Bounds, Statement
from cpsolve.core.variant import MAKESPAN
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.reference import truth
from cpsolve.difftest.verdict import Verdict, VerdictKind
from cpsolve.engine.probe import distance_bound, probe
from cpsolve.engine.pruning import NoPruning
from cpsolve.engine.running import Work
from cpsolve.engine.settings import MEMORY_LIMIT, TIME_LIMIT, Settings
from cpsolve.engine.state import SearchState, StopCondition
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.runtime.python_file import PythonFile

# With no pruning at all, a model is tried only while it has at most this many candidates.
MOST_UNPRUNED = 450
# How far past the distance bound an unsolvable case is tried. A loose model soon finds a plan.
PAST_THE_BOUND = 3

Check = tuple[str, Callable[[], Verdict]]


@dataclass(frozen=True, kw_only=True)
class ModelTrial:
    """The test of a built-in model or a user's, with the limits for each solve."""

    model: str | PythonFile | None = None
    time_limit: float = TIME_LIMIT
    memory_limit: int = MEMORY_LIMIT

    def truth(self, puzzle: Puzzle) -> Statement:
        """The right answer, which for a model only BFS may give."""
        return truth(puzzle, replace(self._settings("bfs", None), model=None))

    def options(self) -> list[str]:
        """The options of `cpsolve diff` that ask for this trial."""
        return ["--model", str(self.model)] if self.model else []

    def judge(self, given: Input, answers: Sequence[int]) -> Verdict:
        """Run each check on the input's one case, until one fails."""
        (puzzle,), (answer,) = given.puzzles, answers
        worst = Verdict(VerdictKind.AGREED)
        makespan = type_of(puzzle).objective(puzzle) == MAKESPAN
        solves = (self._checks if makespan else self._cost_checks)(puzzle, answer)
        for name, check in chain(self._method_checks(puzzle, answer), solves):
            verdict = guarded(check)
            if verdict.kind is not VerdictKind.AGREED:
                worst = replace(verdict, cause=f"{name}: {verdict.cause}")
            if verdict.failed:
                break
        return worst

    def certify(self, puzzle: Puzzle) -> Verdict:
        """Judge the solve of a case that is too large for BFS, by verifying its certificate."""
        undecided = Verdict(VerdictKind.UNDECIDED, "the reference reached a limit")
        if type_of(puzzle).file or self.model:
            return undecided
        result = solve_with(puzzle, replace(self._settings(None, None), certificate=True))
        certificate = certificate_of(puzzle, result)
        try:
            verify(puzzle_of(certificate), certificate, lambda _: None)
        except RejectedError as error:
            cause = f"the certificate is rejected: {error}"
            return Verdict(VerdictKind.WRONG_ANSWER, cause, result.verdict)
        is_proved = result.answer is not None and certificate["lower_bound"] == result.cost
        return Verdict(VerdictKind.AGREED) if is_proved else undecided

    def _settings(self, backend: str | None, prune: int | None) -> Settings:
        return Settings(
            backend=backend,
            prune=prune,
            model=self.model,
            time_limit=self.time_limit,
            memory_limit=self.memory_limit,
        )

    def _checks(self, puzzle: Puzzle, answer: int) -> Iterator[Check]:
        """The named checks of a model of the makespan: single horizons, and then full solves."""
        kind = type_of(puzzle)
        if (most := kind.max_steps(puzzle)) is not None and most < answer:
            too_low = Verdict(VerdictKind.WRONG_ANSWER, "it is too low", f"at most {most}")
            yield "max_steps", lambda: too_low
        if answer < 0:
            horizons = [(distance_bound(kind, puzzle) or 0) + PAST_THE_BOUND]
        else:
            horizons = [answer, answer - 1] if answer else [answer]
        # Under a rule that names steps, a model may be right near the answer but not long before.
        if answer > 2 and rules_in(puzzle).keys() & site_rules(puzzle):
            horizons.append(answer // 2)
        unpruned = kind.pruning(puzzle, self.memory_limit).unpruned(horizons[0])
        if answer >= 0 and not unpruned:
            horizons.append(answer + 1)
        # Single horizons come first: a full solve with too strict a model might never end.
        for prune in (1, 0) if 0 < unpruned <= MOST_UNPRUNED else (1,):
            for horizon in horizons:
                pruned = f" (--prune {prune})" if unpruned else ""
                name = f"the model alone{pruned} at horizon {horizon}"
                yield name, partial(self._probe, puzzle, answer, horizon, prune)

        # Only the strongest pruning is sure to prove that there is no plan, and only if it exists.
        if answer < 0 and kind.pruning is NoPruning:
            return
        strengths = [len(puzzle.names), None, *([2, 1] if answer >= 0 else [])]
        for strength in dict.fromkeys(strengths) if unpruned else [None]:
            name = "--backend cp" + ("" if strength is None else f" --prune {strength}")
            yield name, partial(self._solve, puzzle, answer, "cp", strength)
        for backend in kind.backends:
            yield f"--backend {backend}", partial(self._solve, puzzle, answer, backend, None)

    def _cost_checks(self, puzzle: Puzzle, answer: int) -> Iterator[Check]:
        """The named checks of a model of the sum of costs, which are full solves."""
        runs = [("cp", 1), ("cp", 2), ("groups", 1), ("groups", 2)]
        for backend, prune in runs if answer >= 0 else runs[-1:]:
            name = f"--backend {backend} --prune {prune}"
            yield name, partial(self._solve, puzzle, answer, backend, prune)

    def _method_checks(self, puzzle: Puzzle, answer: int) -> Iterator[Check]:
        """A check of each method alone, since a solve of so small a case would not reach it."""
        if answer >= 0 and not self.model:
            for name, work in type_of(puzzle).trials(puzzle):
                yield f"{name} alone", partial(self._run_alone, puzzle, answer, work)

    def _run_alone(self, puzzle: Puzzle, answer: int, work: Work) -> Verdict:
        """Check that a method's plans are legal, and that its bounds do not pass the answer."""
        state = SearchState(type_of(puzzle), puzzle)
        result = run(state, self._settings("groups", None), work)
        if result.bounds.contradicts(Bounds.exactly(answer)):
            return Verdict(VerdictKind.WRONG_ANSWER, "it differs from BFS", result.verdict)
        return Verdict(VerdictKind.AGREED)

    def _probe(self, puzzle: Puzzle, answer: int, horizon: int, prune: int) -> Verdict:
        """Check that the model is feasible at this horizon exactly when it should be."""
        attempt, _ = probe(type_of(puzzle), puzzle, horizon, self._settings("cp", prune))
        if attempt.feasibility == "unknown":
            return Verdict(VerdictKind.UNDECIDED, "a limit was reached")
        if (attempt.plan is not None) == (0 <= answer <= horizon):
            return Verdict(VerdictKind.AGREED)
        if attempt.plan is None:
            hint = "; may a step stay idle?" if horizon > answer else ""
            cause = f"it forbids a legal plan{hint}"
            return Verdict(VerdictKind.WRONG_ANSWER, cause, f"more than {horizon}")
        return Verdict(
            VerdictKind.WRONG_ANSWER, "its legal plan beats BFS", f"{len(attempt.plan) - 1}"
        )

    def _solve(self, puzzle: Puzzle, answer: int, backend: str, prune: int | None) -> Verdict:
        """Check that a full solve gives the answer."""
        right = Bounds.exactly(answer)

        # With too strict a model the bound would rise for ever, so stop once it passes the answer.
        stop = StopCondition(bound=right.most)
        result = solve_with(puzzle, self._settings(backend, prune), stop=stop)
        if result.answer is None and result.bounds.least > right.most:
            got = f"{result.lower_bound} or more"
            return Verdict(VerdictKind.WRONG_ANSWER, "it rules out a legal plan", got)
        if result.bounds.contradicts(right):
            got = result.verdict if result.answer is None else str(result.answer)
            return Verdict(VerdictKind.WRONG_ANSWER, "it differs from BFS", got)
        if result.answer is None:
            return Verdict(VerdictKind.UNDECIDED, result.reason or "a limit was reached")
        return Verdict(VerdictKind.AGREED)


def guarded(check: Callable[[], Verdict]) -> Verdict:
    """Run a check, and make a verdict of any error but one in the user's file, which is raised."""
    try:
        return check()
    except InputError:
        raise
    except IllegalPlanError as error:
        return Verdict(VerdictKind.ILLEGAL_PLAN, str(error), "an illegal plan", fault=error)
    except DisagreementError as error:
        return Verdict(VerdictKind.WRONG_ANSWER, str(error), "a contradiction")
    except Exception as error:
        return Verdict(VerdictKind.CRASH, f"{type(error).__name__}: {error}", "nothing")
