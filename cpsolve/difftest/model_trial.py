"""Tries a CP-SAT model, and the engine round it, on a case whose answer is known."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cpsolve
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.reference import Truth, truth
from cpsolve.difftest.verdict import Kind, Verdict
from cpsolve.engine.probe import distance_bound, probe
from cpsolve.errors import DisagreementError, IllegalPlanError, InputError
from cpsolve.puzzles import Puzzle
from cpsolve.result import Progress
from cpsolve.settings import MEMORY_LIMIT, TIME_LIMIT

# With no pruning at all, a model is tried only while it has at most this many candidates.
MOST_UNPRUNED = 450

Check = tuple[str, Callable[[], Verdict]]


@dataclass(frozen=True, kw_only=True)
class ModelTrial:
    model: str | None = None
    source: str | None = None  # The text of the model's file, for workers that cannot read it.
    time_limit: float = TIME_LIMIT
    memory_limit: int = MEMORY_LIMIT

    def truth(self, puzzle: Puzzle) -> Truth:
        return truth(
            puzzle, backend="bfs", time_limit=self.time_limit, memory_limit=self.memory_limit
        )

    def options(self) -> list[str]:
        """The options of `cpsolve diff` that ask for this trial."""
        return ["--model", self.model] if self.model else []

    def judge(self, given: Input, answers: Sequence[int], turn: int | None) -> Verdict:
        """Run every check or, to save time in a long run, those whose `turn` it is."""
        (puzzle,), (answer,) = given.puzzles, answers
        worst = Verdict(Kind.AGREED)
        with self._with_its_file() as trial:
            for name, check in trial._checks(puzzle, answer, turn, groups=given.format == "mapf"):
                verdict = _guarded(check)
                if verdict.kind is not Kind.AGREED:
                    worst = replace(verdict, cause=f"{name}: {verdict.cause}")
                if verdict.failed:
                    break
        return worst

    def _checks(
        self, puzzle: Puzzle, answer: int, turn: int | None, groups: bool
    ) -> Iterator[Check]:
        # Single horizons come first: a full solve with too strict a model might never end.
        if answer < 0:  # No horizon proves this, but a loose model soon finds a plan.
            horizons = [(distance_bound(puzzle) or 0) + 2]
        else:
            horizons = [answer, answer - 1] if answer else [answer]
        unpruned = puzzle.positions(horizons[0]) * (horizons[0] + 1)
        weak = [1, 0] if unpruned <= MOST_UNPRUNED else [1]
        # Only the strongest pruning is sure to prove that there is no plan.
        everyone = len(puzzle.names)
        strong = list(dict.fromkeys([everyone, None, 2] if answer >= 0 else [everyone, None]))
        # On even turns the single horizons are at K = 1, so a full solve there would add little.
        weak_solve = [1] * (answer >= 0 and (turn is None or turn % 2 == 1))
        if turn is not None:
            weak, strong = [weak[turn % len(weak)]], [strong[turn // 2 % len(strong)]]
            if answer < 0 and turn % 48 != 2:  # Left to itself, the engine tries CP-SAT for long.
                strong, groups = [everyone], False
        for prune in weak:
            for horizon in horizons:
                name = f"the model alone (--prune {prune}) at horizon {horizon}"
                yield name, partial(self._probe, puzzle, answer, horizon, prune)
        for strength in strong + weak_solve:
            name = "--backend cp" + ("" if strength is None else f" --prune {strength}")
            yield name, partial(self._solve, puzzle, answer, "cp", strength)
        if groups:
            yield "--backend groups", partial(self._solve, puzzle, answer, "groups", None)

    def _probe(self, puzzle: Puzzle, answer: int, horizon: int, prune: int) -> Verdict:
        attempt = probe(
            puzzle,
            horizon,
            prune=prune,
            model=self.model,
            time_limit=self.time_limit,
            memory_limit=self.memory_limit,
        )
        if attempt.verdict == "unknown":
            return Verdict(Kind.UNDECIDED, "a limit was reached")
        if (attempt.plan is not None) == (0 <= answer <= horizon):
            return Verdict(Kind.AGREED)
        if attempt.plan is None:
            return Verdict(Kind.WRONG_ANSWER, "it forbids a legal plan", f"more than {horizon}")
        return Verdict(Kind.WRONG_ANSWER, "its legal plan beats BFS", f"{len(attempt.plan) - 1}")

    def _solve(self, puzzle: Puzzle, answer: int, backend: str, prune: int | None) -> Verdict:
        def watch(progress: Progress) -> None:
            if 0 <= answer < progress.lower_bound:
                raise _OvershootError(progress.lower_bound)

        try:
            result = cpsolve.solve(
                puzzle,
                backend=backend,
                prune=prune,
                model=self.model,
                time_limit=self.time_limit,
                memory_limit=self.memory_limit,
                on_progress=watch,
            )
        except _OvershootError as bound:
            return Verdict(Kind.WRONG_ANSWER, "it rules out a legal plan", f"{bound} or more")
        if result.answer == answer:
            return Verdict(Kind.AGREED)
        if result.answer is not None:
            return Verdict(Kind.WRONG_ANSWER, "it differs from BFS", f"{result.answer}")
        if 0 <= answer < (result.lower_bound or 0):
            got = f"{result.lower_bound} or more"
            return Verdict(Kind.WRONG_ANSWER, "it rules out a legal plan", got)
        if result.steps is not None and not 0 <= answer <= result.steps:
            return Verdict(Kind.WRONG_ANSWER, "its legal plan beats BFS", f"{result.steps}")
        return Verdict(Kind.UNDECIDED, result.reason or "a limit was reached")

    @contextmanager
    def _with_its_file(self) -> Iterator["ModelTrial"]:
        if self.model is None or self.source is None:
            yield self
            return
        with TemporaryDirectory(prefix="cpsolve-") as folder:
            copy = Path(folder, "model.py")
            copy.write_text(self.source, encoding="utf-8")
            try:
                yield replace(self, model=str(copy))
            except InputError as error:
                raise InputError(self.model, error.line, error.cause) from None


class _OvershootError(Exception):
    """Ends a solve as soon as its lower bound passes the answer."""


def _guarded(check: Callable[[], Verdict]) -> Verdict:
    """What goes wrong on one case is a finding. An error in the user's file is not."""
    try:
        return check()
    except InputError:
        raise
    except IllegalPlanError as error:
        return Verdict(Kind.ILLEGAL_PLAN, str(error), "an illegal plan")
    except DisagreementError as error:
        return Verdict(Kind.WRONG_ANSWER, str(error), "a contradiction")
    except Exception as error:
        return Verdict(Kind.CRASH, f"{type(error).__name__}: {error}", "nothing")
