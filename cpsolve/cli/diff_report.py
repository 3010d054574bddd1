"""What `cpsolve diff` prints, in words or as JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from cpsolve.core.grid import headings_of
from cpsolve.core.result import JSON_VERSION
from cpsolve.core.variant import MAKESPAN
from cpsolve.core.words import count
from cpsolve.difftest.campaign import Summary
from cpsolve.difftest.examine import Examined
from cpsolve.difftest.saving import Finding
from cpsolve.render.text import show, show_illegal

SPREAD_COLUMNS = 12
LONGEST_SHOWN = 60  # Lines of one input or plan; the rest is in the saved file.


def shrinking(finding: Finding) -> str:
    """The progress line while a failure is being shrunk."""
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
    """The whole report: any failure, and then the summary."""
    if finding:
        yield from _failure(finding, summary.failure or finding.failure)
    yield f"{counts(summary)} ({'' if seed is None else f'seed {seed}, '}{seconds:.1f} s)"
    kinds = f"{summary.unsolvable} unsolvable, {count(summary.repeats, 'repeat')}"
    if summary.beyond_bound or summary.trivial:
        beyond = f"{summary.beyond_bound} needed more steps than the distance bound"
        kinds = f"{beyond}, {summary.trivial} trivial, {kinds}"
    yield kinds
    when = ", before shrinking" if finding and finding.failure is not summary.failure else ""
    if spread := _spread(summary.answers):
        unit = "steps" if summary.objective == MAKESPAN else "sums of costs"
        yield f"{unit} (cases){when}: {spread}"
    if largest := _largest(summary):
        yield f"largest{when}: {largest}"
    if slow:
        yield (
            f"too slow: on {count(len(summary.slow), 'large input')} {slow.failure.verdict.cause}"
        )
        yield f"the first of them: {slow.command}"
    if summary.first_undecided:
        yield f"first undecided: {summary.first_undecided}"


def _largest(summary: Summary) -> str:
    """The largest sizes that the run reached, in words."""
    sizes = summary.largest
    words = {
        "cells": count(sizes["cells"], "cell"),
        "answer": f"an answer of {sizes['answer']}",
        "cases": f"{count(sizes['cases'], 'case')} in an input",
    }
    return ", ".join(text for key, text in words.items() if sizes[key])


def _spread(answers: Counter[int]) -> str:
    """How many cases had each answer, in at most a dozen ranges."""
    width = max(answers, default=0) // SPREAD_COLUMNS + 1
    bins = Counter(answer // width * width for answer in answers.elements() if answer >= 0)
    return ", ".join(
        f"{low}-{low + width - 1} ({cases})" if width > 1 else f"{low} ({cases})"
        for low, cases in sorted(bins.items())
    )


def _failure(finding: Finding, found: Examined) -> Iterator[str]:
    """A failure with its input, the right plans, and the command that reproduces it.

    `found` is that failure as it was before shrinking.
    """
    given, verdict = finding.failure.input, finding.failure.verdict
    is_shrunk = found is not finding.failure
    yield f"{verdict.kind.replace('-', ' ')}: {verdict.cause}"
    title = "input, after shrinking" if is_shrunk else "input"
    yield from _block(title, given.text().expandtabs(4).splitlines())
    if verdict.fault and verdict.fault.plan:
        yield from _block("the model's plan", list(show_illegal(verdict.fault)))
    for number, (puzzle, truth) in enumerate(
        zip(given.puzzles, finding.failure.truths, strict=True), 1
    ):
        title = f"the right plan for case {number}" if len(given.puzzles) > 1 else "the right plan"
        nothing = "it is not known" if truth.answer is None else "there is none"
        yield from _block(title, list(show(puzzle, truth.plan)) if truth.plan else [nothing])
    if verdict.stderr:
        yield from _block("standard error", verdict.stderr.expandtabs(4).splitlines()[-10:])
    yield ""
    for label, now, before in (
        ("expected:", _numbers(finding.failure.expected), _numbers(found.expected)),
        ("got:", verdict.got, found.verdict.got),
    ):
        yield f"{label:11}{now}" + (f" after shrinking, and {before} before" if is_shrunk else "")
    yield f"saved:     {finding.path} and {finding.path.with_suffix('.out')}"
    yield f"reproduce: {finding.command}"
    yield ""


def _numbers(answers: list[int]) -> str:
    return " ".join(map(str, answers)) or "unknown"


def _block(title: str, body: list[str]) -> Iterator[str]:
    """Lines indented below a title. A long text is cut short."""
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
            "expected": finding.failure.expected,
            "got": finding.failure.verdict.got,
            "plans": [truth.plan for truth in finding.failure.truths],
            "headings": [headings_of(truth.plan) for truth in finding.failure.truths],
            "file": str(finding.path),
            "command": finding.command,
        },
    }
