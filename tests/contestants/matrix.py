"""Prints for how many of the seeds 1 to N default `diff`, and the test set, catch each mistake.

Run it as `python tests/contestants/matrix.py N`. It needs g++, and shrinks nothing.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cpsolve.cli.diff import CASES
from cpsolve.difftest.campaign import orders
from cpsolve.difftest.constructed import whole_set
from cpsolve.difftest.program_trial import ProgramTrial
from cpsolve.difftest.reference import truth
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS

MISTAKES = {
    ("halloween", "ghosts.cpp"): [
        "RIGHT",
        "QUEUE=10000",
        "QUEUE=100000",
        "HASH=100003",
        "HASH=1000003",
        "DEPTH=int8_t",
        "DEPTH=uint8_t",
        "CELLS=110",
        "STALE=1000000",
    ],
    ("unlock", "blocks.cpp"): ["RIGHT", "WINDOW=10", "WINDOW=15", "QUEUE=50000", "HASH=10007"],
}


def answered(inputs):
    """Hardest first, since only whether any of them fails is reported."""
    made = [each.make() for each in inputs]
    return [(each, [truth(puzzle).answer for puzzle in each.puzzles]) for each in reversed(made)]


seeds = range(1, int(sys.argv[1]) + 1)
with TemporaryDirectory() as folder:
    trial = ProgramTrial(command=f"{folder}/program")
    for (kind, source), mistakes in MISTAKES.items():
        format = FORMATS[kind]
        ways = {
            "diff": [
                answered(orders(format, Recipe(), s, CASES, for_a_program=True)) for s in seeds
            ],
            "test set": [answered(whole_set(format, seed)) for seed in seeds],
        }
        for mistake in mistakes:
            build = ["g++", "-O2", "-std=c++17", f"-D{mistake}", "-o", trial.command]
            subprocess.run([*build, Path(__file__).with_name(source)], check=True)
            caught = {
                way: sum(any(trial.judge(*each).failed for each in run) for run in runs)
                for way, runs in ways.items()
            }
            print(kind, mistake, caught, flush=True)
