"""Runs a backend's work within the limits: in a thread, or in a child for a user's file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from cpsolve.core.limits import Limits, run_within
from cpsolve.core.result import Progress
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.runtime.child import Report
from cpsolve.runtime.isolation import isolated, must_isolate

Work = Callable[[SearchState, Settings], None]
BETTER = "better"  # What a child reports when it has a new bound or plan.


def run_in_limits(
    work: Work, state: SearchState, settings: Settings, seconds: Callable[[], float] | None = None
) -> None:
    """Run the work on the state. A limit raises `LimitError`, and leaves what was proved so far.

    `seconds` gives a time limit that may change while the work goes on.
    """

    def limits() -> Limits:
        return Limits(seconds() if seconds else settings.time_limit, settings.memory_limit)

    state.kind.prepare(state.puzzle)
    file = state.kind.users_file(state.puzzle, settings)
    if not (file and must_isolate(file)):
        return run_within(partial(work, state, settings), limits)

    def on_event(event: tuple[dict[str, Any], Any]) -> None:
        changes, news = event
        vars(state).update(changes)
        listener = state.on_progress if isinstance(news, Progress) else state.on_entry
        if news == BETTER:
            state.announce()
        elif news and listener:
            listener(news)

    silent = replace(state, on_progress=None, on_entry=None, on_better=None)
    isolated(partial(_mirrored, work, silent, settings), file, limits, on_event)


def _mirrored(work: Work, state: SearchState, settings: Settings, report: Report) -> None:
    """Run the work in a child, and send the parent each change of the state with each report."""

    def forward(news: object) -> None:
        changes = {key: value for key, value in vars(state).items() if value is not sent[key]}
        sent.update(changes)
        report((changes, news))

    state.on_progress = state.on_entry = forward
    state.on_better = lambda _: forward(BETTER)
    sent = dict(vars(state))
    try:
        work(state, settings)
    finally:
        forward(None)
