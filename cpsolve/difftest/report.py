"""Saves a failure, and puts a run into words or JSON."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import oslex

from cpsolve.difftest.campaign import Summary
from cpsolve.difftest.examine import Examined, Trial
from cpsolve.difftest.inputs import make_folder, taken
from cpsolve.difftest.program_trial import ProgramTrial
from cpsolve.output import write_whole
from cpsolve.render.text import show
from cpsolve.result import JSON_VERSION
from cpsolve.variant import MAKESPAN
from cpsolve.words import count

SPREAD_COLUMNS = 12
LONGEST_SHOWN = 60  # Lines of one input or plan; the rest is in the saved file.


@dataclass(frozen=True)
class Finding:
    failure: Examined
    expected: list[int]
    path: Path
    command: str  # It shows the failure again.
    written: tuple[Path, ...]  # By this run, so that a smaller failure may replace them.


def save(
    trial: Trial, failure: Examined, folder: Path, replacing: Finding | None = None
) -> Finding:
    """Write the input and its right answers, under a free name or that of `replacing`."""
    earlier, written = replacing.written if replacing else (), tuple[Path, ...]()
    expected = failure.answers
    if isinstance(trial, ProgramTrial):
        expected = trial.expected(expected)
    names = (f"{failure.input.format.name}-{number}" for number in itertools.count(1))
    # Running the command that reproduces a failure should not pile up copies of it.
    for name in names:
        files = {folder / file: text for file, text in failure.input.files(name, expected).items()}
        is_ours = folder / f"{name}.in" in earlier
        if not is_ours and all(_holds(path, text) for path, text in files.items()):
            break
        if is_ours or not taken(folder, name):
            written = tuple(files)
            make_folder(folder)
            for path, text in files.items():
                write_whole(path, text)
            break
    for path in set(earlier) - set(written):
        path.unlink(missing_ok=True)
    path = folder / f"{name}.in"
    options = failure.input.options() + trial.options()
    if trial.time_limit != type(trial).time_limit:
        options += ["--time-limit", f"{trial.time_limit:g}"]
    if trial.memory_limit != type(trial).memory_limit:
        options += ["--memory-limit", f"{trial.memory_limit >> 20}M"]
    command = oslex.join(["cpsolve", "diff", str(path), *options, "--out", str(folder)])
    return Finding(failure, expected, path, command, written)


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and path.read_bytes() == text.encode()


def shrinking(finding: Finding) -> str:
    size = count(len(finding.failure.input.text()), "byte")
    return f"{finding.failure.verdict.kind}: shrinking {finding.path}, now {size}; Ctrl-C shows it"


def counts(summary: Summary) -> str:
    return (
        f"{count(summary.cases, 'case')}: {summary.agreed} agreed, "
        f"{summary.undecided} undecided, {summary.failed} failed"
    )


def lines(
    summary: Summary,
    finding: Finding | None,
    slow: Finding | None,
    seed: int | None,
    seconds: float,
) -> Iterator[str]:
    if finding:
        yield from _failure(finding)
    yield f"{counts(summary)} ({'' if seed is None else f'seed {seed}, '}{seconds:.1f} s)"
    yield (
        f"{summary.beyond_bound} needed more steps than the distance bound, "
        f"{summary.trivial} trivial, {summary.unsolvable} unsolvable, {summary.repeats} repeats"
    )
    if spread := _spread(summary.answers):
        yield f"{'steps' if summary.objective == MAKESPAN else 'sums of costs'} (cases): {spread}"
    if largest := _largest(summary):
        yield f"largest: {largest}"
    if slow:
        yield (
            f"too slow: on {count(len(summary.slow), 'large input')} {slow.failure.verdict.cause}"
        )
        yield f"the first of them: {slow.command}"
    if summary.first_undecided:
        yield f"first undecided: {summary.first_undecided}"


def _largest(summary: Summary) -> str:
    sizes = summary.largest
    words = {
        "cells": count(sizes["cells"], "cell"),
        "answer": f"an answer of {sizes['answer']}",
        "cases": f"{count(sizes['cases'], 'case')} in an input",
    }
    return ", ".join(text for key, text in words.items() if sizes[key])


def _spread(answers: Counter[int]) -> str:
    width = max(answers, default=0) // SPREAD_COLUMNS + 1
    bins = Counter(answer // width * width for answer in answers.elements() if answer >= 0)
    return ", ".join(
        f"{low}-{low + width - 1} ({cases})" if width > 1 else f"{low} ({cases})"
        for low, cases in sorted(bins.items())
    )


def _failure(finding: Finding) -> Iterator[str]:
    given, verdict = finding.failure.input, finding.failure.verdict
    yield f"{verdict.kind.replace('-', ' ')}: {verdict.cause}"
    yield from _block("input", given.text().expandtabs(4).splitlines())
    for number, (puzzle, truth) in enumerate(
        zip(given.puzzles, finding.failure.truths, strict=True), 1
    ):
        title = f"the right plan for case {number}" if len(given.puzzles) > 1 else "the right plan"
        yield from _block(
            title, list(show(puzzle, truth.plan)) if truth.plan else ["there is none"]
        )
    if verdict.stderr:
        yield from _block("standard error", verdict.stderr.expandtabs(4).splitlines()[-10:])
    yield ""
    yield f"expected:  {' '.join(map(str, finding.expected))}"
    yield f"got:       {verdict.got}"
    yield f"saved:     {finding.path} and {finding.path.with_suffix('.out')}"
    yield f"reproduce: {finding.command}"
    yield ""


def _block(title: str, body: list[str]) -> Iterator[str]:
    yield ""
    yield f"{title}:"
    yield from (f"  {line}".rstrip() for line in body[:LONGEST_SHOWN])
    if len(body) > LONGEST_SHOWN:
        yield f"  ... and {len(body) - LONGEST_SHOWN} more lines"


def to_json(
    summary: Summary,
    finding: Finding | None,
    slow: Finding | None,
    seed: int | None,
    seconds: float,
) -> dict[str, Any]:
    return {
        "version": JSON_VERSION,
        "seed": seed,
        "cases": summary.cases,
        "agreed": summary.agreed,
        "undecided": summary.undecided,
        "failed": summary.failed,
        "beyond_bound": summary.beyond_bound,
        "trivial": summary.trivial,
        "unsolvable": summary.unsolvable,
        "repeats": summary.repeats,
        "answers": dict(sorted(summary.answers.items())),
        "largest": dict(summary.largest),
        "slow": slow
        and {"inputs": len(summary.slow), "file": str(slow.path), "command": slow.command},
        "warning": summary.warning or None,
        "seconds": round(seconds, 2),
        "failure": finding
        and {
            "kind": finding.failure.verdict.kind.value,
            "cause": finding.failure.verdict.cause,
            "input": finding.failure.input.text(),
            "expected": finding.expected,
            "got": finding.failure.verdict.got,
            "plans": [truth.plan for truth in finding.failure.truths],
            "file": str(finding.path),
            "command": finding.command,
        },
    }
