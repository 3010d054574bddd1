"""Runs work on a ledger within the limits: in a thread, or in a child for a user's file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from cpsolve.child import send
from cpsolve.isolation import isolated, must_isolate
from cpsolve.ledger import Ledger
from cpsolve.limits import Limits, run_within
from cpsolve.result import Progress
from cpsolve.settings import Settings

Work = Callable[[Ledger, Settings], None]


def run_in_limits(work: Work, ledger: Ledger, settings: Settings, spare: float = 0) -> None:
    """Raises `LimitError` at a limit, and the ledger then holds what was proved so far.

    Once there is a plan, this share of the time is left unused.
    """

    def limits() -> Limits:
        share = 1 - spare if ledger.plan else 1
        return Limits(share * settings.time_limit, settings.memory_limit)

    file = settings.model_file or ledger.kind.file
    if not (file and must_isolate(file)):
        return run_within(partial(work, ledger, settings), limits)

    def on_event(event: tuple[dict[str, Any], Any]) -> None:
        changes, news = event
        vars(ledger).update(changes)
        listener = ledger.on_progress if isinstance(news, Progress) else ledger.on_entry
        if news and listener:
            listener(news)

    silent = replace(ledger, on_progress=None, on_entry=None)
    isolated(partial(_mirrored, work, silent, settings), file, limits, on_event)


def _mirrored(work: Work, ledger: Ledger, settings: Settings) -> None:
    """In the child: with each report, send what has changed in the ledger."""

    def forward(news: object) -> None:
        changes = {key: value for key, value in vars(ledger).items() if value is not sent[key]}
        sent.update(changes)
        send("event", (changes, news))

    ledger.on_progress = ledger.on_entry = forward
    sent = dict(vars(ledger))
    try:
        work(ledger, settings)
    finally:
        forward(None)
