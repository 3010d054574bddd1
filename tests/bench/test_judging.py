"""What a peer's output is taken to mean, and which answers are flagged."""

import json
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import oslex
import pytest
from shells import copying, printing, python, sleeping

from cpsolve.bench import run
from cpsolve.bench.measurement import Measurement
from cpsolve.bench.run import Run, measure
from cpsolve.bench.solvers import our_solver, peer_solver
from cpsolve.bench.suite import Instance
from cpsolve.bench.summary import faults, proof_times, summary
from cpsolve.core.errors import InputError
from cpsolve.core.statement import ERROR, ILLEGAL, Status
from cpsolve.engine.settings import Settings
from cpsolve.puzzles import Agents
from cpsolve.runtime.python_file import PythonFile

WALK = Instance(
    name="walk",
    origin={},
    puzzle=Agents(("...",), starts=((0, 0),), goals=((2, 0),)),
    text=b"the input",
    optimum=2,
    files=(),
)
PLAN = copying("0:(0,0),\n1:(1,0),\n2:(2,0),\n", "{plan}")
JUMP = copying("0:(0,0),\n1:(2,0),\n", "{plan}")


def timed(command, **limits):
    return measure(Run(WALK, peer_solver("peer", command, Settings(**limits))))


def echo(**answer):
    return printing(json.dumps(answer))


@pytest.mark.parametrize(
    ("command", "status", "steps", "replayed"),
    [
        (printing("thinking\n2\n\n"), "optimal", 2, False),
        ("echo -1", "unsolvable", None, False),
        ("echo unknown && exit 3", "unknown", None, False),
        ("exit 0", "unknown", None, False),
        ("exit 9", "error", None, False),
        (PLAN, "feasible", 2, True),
        (f"{PLAN} && echo unknown", "feasible", 2, True),
        (f"{PLAN} && echo 2", "optimal", 2, True),
        (f"{PLAN} && echo 1", "illegal", None, False),
        (f"{PLAN} && echo -1", "illegal", None, False),
        (f"{JUMP} && echo 1", "illegal", None, False),
        ("echo 0:oops > {plan} && echo 2", "error", None, False),
        (echo(status="feasible", steps=5), "feasible", 5, False),
        (echo(status="optimal", steps=2, replayed=True), "optimal", 2, False),
        (echo(status="optimal", plan=[[[0, 0]], [[1, 0]], [[2, 0]]]), "optimal", 2, True),
        (echo(status="optimal", plan=[[[0, 0]], [[2, 0]]]), "illegal", None, False),
        (echo(status="optimal", plan=[7]), "error", None, False),
        (echo(status="optimal", steps="2"), "error", None, False),
        (echo(status="optimal"), "error", None, False),
    ],
)
def test_a_peer_is_credited_with_what_it_proved_and_no_more(command, status, steps, replayed):
    measurement = timed(command)
    assert (measurement.status, measurement.steps, measurement.replayed) == (
        status,
        steps,
        replayed,
    )


def test_placeholders_are_filled_and_other_braces_are_left(tmp_path, monkeypatch):
    scratch = tmp_path / "a b; $c & d"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    checks = [
        "source, map, scenario = (open(name).read() for name in sys.argv[1:4])",
        "assert source == sys.stdin.read() == 'the input'",
        "assert 'width 3' in map and 'instance.map' in scenario",
        "assert sys.argv[4:] == ['1', '7.5', '512', '{print}', '$' + '{' + 'plan}']",
        "print(2)",
    ]
    words = "{input} {map} {scenario} {agents} {time_limit} {memory_limit} {print}"
    command = f"{python('; '.join(checks))} {words} {oslex.quote('${plan}')}"
    assert timed(command, time_limit=7.5, memory_limit=512 << 20).steps == 2
    assert not list(scratch.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(("written", "status"), [(PLAN, "feasible"), (JUMP, "unknown")])
def test_a_killed_peer_keeps_a_whole_plan_but_no_proof(written, status, monkeypatch):
    monkeypatch.setattr(run, "GRACE_SECONDS", 2)
    measurement = timed(f"{written} && echo 2 && {sleeping(100)}", time_limit=0.1)
    assert (measurement.status, measurement.reason) == (status, "killed at the time limit")


def test_a_proof_after_the_time_limit_does_not_count(monkeypatch):
    monkeypatch.setattr(run, "START_UP_SECONDS", 0)
    measurement = timed(f"{sleeping(0.1)} && echo 2", time_limit=0.05)
    assert (measurement.status, measurement.steps) == ("feasible", 2)


def test_a_peer_that_cannot_start_stops_the_run():
    with pytest.raises(InputError, match=r"peer on walk: .*no-such-solver"):
        timed("./no-such-solver")


def test_the_key_follows_all_that_a_run_depends_on(tmp_path):
    model, script = tmp_path / "mine.py", tmp_path / "peer.sh"

    def keys(instance=WALK, **choices):
        settings = Settings(model=PythonFile.read(model), **choices)
        solvers = our_solver(settings), peer_solver("p", f"sh {oslex.quote(str(script))}", settings)
        return [Run(instance, solver).key for solver in solvers]

    def changed(after):
        return [old != new for old, new in zip(before, after, strict=True)]

    model.write_text("# one")
    script.write_text("# one")
    before = keys()
    assert changed(keys(replace(WALK, optimum=None))) == [False, False]
    assert changed(keys(replace(WALK, text=b"another"))) == [True, True]
    assert changed(keys(replace(WALK, format="named"))) == [True, True]
    assert changed(keys(time_limit=1)) == changed(keys(memory_limit=1 << 30)) == [True, True]
    assert changed(keys(prune=1)) == changed(keys(backend="bfs")) == [True, False]
    model.write_text("# two")
    assert changed(keys()) == [True, False]
    script.write_text("# two")
    assert changed(keys()) == [True, True]


def proved(steps, **more):
    return Measurement(status=Status.OPTIMAL, steps=steps, lower_bound=steps, **more)


def bounded(lower_bound, steps, **more):
    status = Status.UNKNOWN if steps is None else Status.FEASIBLE
    return Measurement(status=status, steps=steps, lower_bound=lower_bound, **more)


UNSOLVABLE = Measurement(status=Status.UNSOLVABLE)


@pytest.mark.parametrize(
    ("optimum", "measurements", "blamed"),
    [
        (5, [proved(5), bounded(5, 9), bounded(None, 5), bounded(2, None)], ""),
        (5, [proved(5), proved(4), proved(6), UNSOLVABLE], "bcd"),
        (5, [bounded(6, None), bounded(None, 4)], "ab"),
        (-1, [UNSOLVABLE, bounded(99, None), proved(3), bounded(None, 3)], "cd"),
        (None, [proved(5), bounded(4, 7)], ""),
        (None, [proved(5), proved(6)], "ab"),
        (None, [proved(5, replayed=True), proved(6, replayed=True)], "b"),
        (None, [UNSOLVABLE, bounded(None, 8, replayed=True)], "a"),
        (None, [bounded(9, 8, replayed=True)], "a"),
        (None, [Measurement(status=ILLEGAL), Measurement(status=ERROR)], "a"),
    ],
)
def test_answers_that_cannot_be_right_are_flagged(optimum, measurements, blamed):
    row = replace(WALK, optimum=optimum), dict(zip("abcd", measurements, strict=False))
    assert sorted(faults(row)) == list(blamed)
    assert not any(proof_times([row])[name] for name in blamed)


def test_the_summary_sets_unproven_plans_side_by_side_and_names_stay_text():
    instance = replace(WALK, name="\x1b[31m[bold]", optimum=None)
    lines = list(summary([(instance, {"a": bounded(4, 7), "b": bounded(None, 9)})]))
    assert lines[2].split("  ", 1)[0] == r"\x1b[31m[bold]"
    assert lines[2].endswith("<=7 >=4 in 0.00 s, gap 75.0%  <=9 in 0.00 s, gap 125.0%")


def test_an_edit_to_cpsolves_own_source_changes_its_fingerprint(monkeypatch):
    def edited(path, read=Path.read_bytes):
        return read(path) + b"# edited" * (path.name == "horizon.py")

    before = our_solver(Settings()).fingerprint
    assert our_solver(Settings()).fingerprint == before
    monkeypatch.setattr(Path, "read_bytes", edited)
    assert our_solver(Settings()).fingerprint != before


@pytest.mark.parametrize("package", ["ortools", "numba"])
def test_an_upgrade_of_a_solving_library_changes_the_fingerprint(package, monkeypatch):
    before = our_solver(Settings()).fingerprint
    monkeypatch.setattr(
        "cpsolve.bench.solvers.version", lambda name: "999" if name == package else version(name)
    )
    assert our_solver(Settings()).fingerprint != before


def test_the_kernels_are_compiled_before_the_timed_process_starts(monkeypatch, tmp_path):
    answer = tmp_path / "answer"
    kind = replace(run.type_of(WALK.puzzle), prepare=lambda puzzle: answer.write_text("2"))
    monkeypatch.setattr(run, "type_of", lambda puzzle: kind)
    assert timed(python(f"print(open({str(answer)!r}).read())")).answer == 2


@pytest.mark.parametrize(
    ("log", "status"),
    [
        ("solved=0\nsoc=0\nsolution=\n0:(0,0),\n1:(0,0),\n", Status.UNKNOWN),
        ("solved=1\nsoc=2\nmakespan=2\nsolution=\n0:(0,0),\n1:(1,0),\n2:(2,0),\n", Status.FEASIBLE),
        ("solved=1\nsoc=1\nmakespan=2\nsolution=\n0:(0,0),\n1:(1,0),\n2:(2,0),\n", ILLEGAL),
    ],
)
def test_a_failed_run_is_no_plan_and_a_false_cost_is_a_fault(log, status):
    assert timed(copying(log, "{plan}")).status == status
