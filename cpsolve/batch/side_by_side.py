"""Solves the cases of one input side by side: in this process, and in children that join in.

A child takes its first case once it has loaded OR-Tools, so a quick input never waits for it.
Every process has the same settings, and so finds the same plan. When together they near the
memory limit, the children are killed and this process goes on alone.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from importlib import import_module
from threading import Thread

from cpsolve.child import Child, Inbox, Message, Topic, send
from cpsolve.limits import resident_bytes
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.result import Progress, Result
from cpsolve.settings import Settings
from cpsolve.solving import solve_with

MOST_JOBS = 4  # By default. Each process takes 100 MiB, and a contest's input has ten cases.


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_JOBS)


class SideBySide:
    """Use it with `contextlib.closing`, which ends the children."""

    def __init__(self, puzzles: Sequence[Puzzle], settings: Settings, jobs: int) -> None:
        self._puzzles, self._settings = puzzles, settings
        self._inbox = Inbox()
        self._waiting = list(range(len(puzzles)))  # A heap.
        self._busy: dict[Child | None, int | None] = {}  # None is this process, or no case yet.
        self._latest: dict[int | None, Message] = {}
        self._children: list[Child] = []
        # A user's file may print or write, and must not do so out of turn.
        if not (settings.model_file or type_of(puzzles[0]).file):
            with suppress(OSError):  # The system allows no more processes.
                while len(self._children) + 1 < min(jobs, len(puzzles)):
                    self._children.append(Child(self._inbox))
        for child in self._children:
            self._busy[child] = None
            child.submit(partial(_load, settings))
        self._alone = not self._children

    def result(self, case: int, on_progress: Callable[[Progress], None]) -> Result:
        """Ask for the cases in order. A case's error is raised at its turn."""
        if self._alone:
            return solve_with(self._puzzles[case], self._settings, on_progress)
        while not (latest := self._latest.get(case)) or latest.topic == "event":
            if latest:
                on_progress(latest.content)
            self._hand_out()
            self._take(self._inbox.receive(self._watch_memory))
        self._hand_out()
        if self._latest.pop(case).topic == "error":
            raise latest.content
        result: Result = latest.content
        return result

    def close(self) -> None:
        for child in list(self._children):
            self._dismiss(child)

    def _hand_out(self) -> None:
        for worker in (None, *self._children):
            if self._waiting and worker not in self._busy:
                case = self._busy[worker] = heappop(self._waiting)
                puzzle = self._puzzles[case]
                if worker:
                    worker.submit(partial(solve_with, puzzle, self._settings, _send_progress))
                else:
                    Thread(target=self._solve_here, args=(puzzle,), daemon=True).start()

    def _take(self, message: Message) -> None:
        worker = message.sender
        if worker and message.topic == "died":
            self._dismiss(worker)
        elif worker in self._busy:
            self._latest[self._busy[worker]] = message
            if message.topic != "event":
                del self._busy[worker]

    def _solve_here(self, puzzle: Puzzle) -> None:
        def post(topic: Topic, content: object) -> None:
            self._inbox.put(Message(None, topic, content))

        try:
            post("result", solve_with(puzzle, self._settings, partial(post, "event")))
        except BaseException as error:
            post("error", error)

    def _watch_memory(self) -> None:
        total = resident_bytes() + sum(child.memory() for child in self._children)
        if self._settings.limits.is_near_memory(total):
            self.close()

    def _dismiss(self, child: Child) -> None:
        if child in self._children:
            self._children.remove(child)
            child.kill()
            if (case := self._busy.pop(child, None)) is not None:
                heappush(self._waiting, case)


def _load(settings: Settings) -> None:
    if settings.backend != "bfs":
        import_module("ortools.sat.python.cp_model")


def _send_progress(progress: Progress) -> None:
    send("event", progress)
