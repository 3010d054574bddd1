"""Rush Hour: its rules, its proofs, its format and its commands."""

import json
from pathlib import Path
from random import Random

import pytest
from commands import run
from drawn import by_bfs

import bfs_reference
from cpsolve import IllegalPlanError, InputError, Rush, check, parse, solve
from cpsolve.formats.format import Recipe
from cpsolve.puzzles.rush import pruning
from cpsolve.puzzles.rush.generate import _draw

JAM = "..CCD ..B.D AAB.. .EE.. ....x"
LINE = JAM.replace(" ", "")
either = pytest.mark.parametrize("backend", [None, "bfs"])


def board(picture):
    return Rush(picture.split())


@either
@pytest.mark.parametrize(
    ("picture", "answer"),
    [
        ("..AA .... .... ....", 0),
        ("AA.... ...... ...... ...... ...... ......", 1),
        ("AAB. ..B. .... ....", 2),
        ("AAB. ..B. ..x. ....", -1),
        ("AAx. .... .... ....", -1),
        ("AA.BB ..... ..... ..... .....", -1),
        (JAM, 3),
    ],
)
def test_a_car_slides_any_distance_but_through_nothing(backend, picture, answer):
    assert solve(board(picture), backend=backend).answer == answer


def test_a_plan_gives_each_cars_first_cell_in_ascii_order_and_cp_sat_proves_it(monkeypatch):
    monkeypatch.delattr(bfs_reference, "solve_rush")
    result = solve(board("AAa. ..a. BB.. ...."))
    assert result.plan[0] == ((0, 0), (0, 2), (2, 0))
    assert (result.steps, result.plan[-1][0], result.proof) == (2, (2, 0), "cp-sat")


def test_bfs_gives_the_answer_where_cp_sat_does_not_finish():
    def enough(progress):
        if "CP-SAT" in progress.activity:
            raise MemoryError

    result = solve(board(JAM), on_progress=enough)
    assert (result.answer, result.proof) == (solve(board(JAM)).answer, "bfs")
    assert "the model did not confirm it" in result.reason
    assert solve(board(JAM), backend="cp", on_progress=enough).answer is None


def test_a_few_stuck_cars_are_found_among_too_many_to_search():
    loose = [f"{c}{c}......{c.lower()}{c.lower()}.." for c in "CDEFGHIJK"]
    result = solve(Rush(["AA..B.......", "....B.......", "....x.......", *loose]))
    assert (result.answer, result.proof, result.solver_calls) == (-1, "joint-search", 0)
    assert result.reason.startswith("car A cannot get past B,")


def test_a_search_that_is_cut_short_proves_nothing_and_goes_on_later(monkeypatch):
    monkeypatch.setattr(pruning, "FIRST_STATES", 1)
    monkeypatch.setattr(pruning, "FIRST_SHARE", 0.01)
    boards = list(filter(None, (_draw(Recipe(size=5), Random(seed)) for seed in range(25))))
    results = [solve(each) for each in boards]
    assert [r.answer for r in results] == [by_bfs(each) for each in boards]
    assert any(result.answer == -1 and result.solver_calls for result in results)


@pytest.mark.parametrize(
    ("moved", "cause"),
    [
        ({}, "0 cars slide"),
        ({2: (1, 0), 4: (0, 3)}, "2 cars slide"),
        ({0: (0, 1)}, "car A leaves its lane"),
        ({0: (-1, 2)}, "car A leaves the board"),
        ({0: (10**18, 2)}, "car A leaves the board"),
        ({0: (3, 2)}, "car A hits car B at (2, 2)"),
        ({3: (4, 3)}, "car D hits the wall at (4, 4)"),
    ],
)
def test_an_illegal_slide_is_named(moved, cause):
    start = [(0, 2), (2, 1), (2, 0), (4, 0), (1, 3)]
    with pytest.raises(IllegalPlanError) as caught:
        check(board(JAM), [start, [moved.get(car, cell) for car, cell in enumerate(start)]])
    assert caught.value.step == 1
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    "text",
    [
        f"{LINE}\n{LINE.replace('.', 'o')}",
        f"Sample Input\n\n  {LINE}  \r\n\r\n{LINE}\r\nSample Output\n3\n3\n",
        "\n".join([*JAM.split(), "", *JAM.split()]),
        "\n".join(["```", *JAM.split(), LINE, "```"]),
    ],
)
def test_boards_are_lines_or_drawings(text):
    assert parse(text, format="rush") == [board(JAM)] * 2


def test_sixteen_lines_of_sixteen_are_one_board_or_many_by_their_cars_a():
    first, empty = "AA" + "." * 14 + "\n", "." * 16 + "\n"
    assert [len(each.rows) for each in parse(first + empty * 15, format="rush")] == [16]
    assert [len(each.rows) for each in parse(first * 16, format="rush")] == [4] * 16


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AA. ... ...", "1: 'AA.' has 3 characters"),
        (f"{LINE} {LINE}.", "2: '..CCD..B.DAAB...EE......x.' has 26 characters"),
        (f"{LINE.replace('x', '#')} {LINE}", "1: '#' is not a car's letter"),
        ("AA.. .... ....", "3: the board ends after 3 rows"),
        ("AA.. ... .... ....", "2: row has 3 characters"),
        ("AA.. .B.. .... ....", "2: car B must be one straight line"),
        ("AA.. .... BB.B ....", "3: car B must be one straight line"),
        ("AA.B B... .... ....", "1: car B must be one straight line"),
        ("A... A... .... ....", "1: car A must be horizontal"),
        ("aa.. .... .... ....", "1: the board does not show which car to free"),
        ("B... B... .... ....", "1: the board must have a car A; give --target"),
        ("AA" + "." * 287, "1: 'AA" + "." * 38 + "' has 289 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_board_is_refused_at_its_line(text, message):
    with pytest.raises(InputError) as caught:
        parse(text.replace(" ", "\n"), name="in", format="rush")
    assert str(caught.value).startswith(f"in:{message}")


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("AAB.\n..B.\n....\n....\n", "2\n"),
        (JAM.replace(" ", "\n").replace(".", "o"), "3\n"),
        (f"Easy ones\n# one to a line\n{LINE}\n{LINE}\n", "3\n3\n"),
        ("\n".join(JAM.split() * 2), "3\n3\n"),
    ],
)
def test_a_board_needs_no_option(text, answers):
    assert run("solve --backend bfs", stdin=text).stdout == answers


@pytest.mark.parametrize(
    "rows",
    [
        "x.B... AAB..x ..B... x.....",
        "x.B...AAB..x..B...x.....",
        "xxBx AABx xxxx xxxx",
        "CC.D. ..B.D AAB.. .EE.. FF...",
        "--B- AAB- ---- CC--",
        ".,.,B,. A,A,B,. .,.,.,. .,.,.,.",
        "4 ..B. AAB. .... ....",
        f"{LINE} {LINE} {LINE[1:]}",
        *(LINE[:cut] + LINE[cut + 1 :] + "..." for cut in (0, 5, 13)),
        *(LINE.replace("..", slip, 1).replace(".", "o") for slip in (".", "...", "....")),
        f"{LINE}. {LINE}.",
        "oAAoooooBBooooooo",
        *("..B. AAB. .... ....".replace(".", empty) for empty in "OEX"),
    ],
)
def test_what_may_be_a_board_is_never_read_as_blocks(rows):
    done = run("solve", stdin=rows.replace(" ", "\n"))
    assert (done.exit_code, done.stdout) == (2, "")
    assert "--format rush" in done.stderr
    assert "--target" in done.stderr


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        (["--B-", "AAB-", "CC--", "----"], "write '.' for an empty cell"),
        (["____", "AAB_", "__B_", "____"], "write '.' for an empty cell"),
        (["OOBO", "AABO", "OOOO", "OOOO"], "if O means empty"),
        ([". . B .", "A A B .", ". . . .", ". . . ."], "nothing between them"),
        (["######", "#..B.#", "#AAB..", "#....#", "#....#", "######"], ":2: '#' .* any border"),
        (["33.2", "...2", "11..", "...."], "give each car a letter"),
        (["..2.", "112.", "....", "...."], "give each car a letter"),
    ],
)
def test_a_board_in_other_marks_is_told_what_to_change(rows, advice):
    with pytest.raises(InputError, match=advice):
        parse("\n".join(rows))


def test_a_picture_as_wide_as_a_board_on_one_line_is_still_blocks():
    (puzzle,) = parse("AABBAA...........\nAAAAAA....CC.....")
    assert len(puzzle.pieces) == 3


@pytest.mark.parametrize("size", [4, 6, 9, 12])
def test_every_board_that_gen_may_draw_is_read_with_no_option(size):
    boards = list(filter(None, (_draw(Recipe(size=size), Random(seed)) for seed in range(100))))
    assert [parse("".join(each.rows))[0] for each in boards] == boards


def test_generated_boards_are_solvable_and_as_hard_as_asked():
    boards = parse(run("gen rush --seed 1 --count 5").stdout, format="rush")
    assert [by_bfs(each) >= 0 for each in boards] == [True] * 5
    (hard,) = parse(run("gen rush --seed 1 --size 5 --min-steps 10").stdout, format="rush")
    assert by_bfs(hard) >= 10


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ("--seed 1", "B...FFB.II.G....CGAAH.CGEKH..JEK.DDJ"),
        ("--seed 2 --size 8", ".JLL.Q...JUM.QS...UMTTSRAA.P.W.ROO.PBWHD.IE.BGHDKIE.NGCFKVVVN.CF"),
        ("--seed 3 --size 5 --min-steps 8", "FF.x.GG.BDHAABDH.EIICCE.."),
    ],
)
def test_a_seed_keeps_its_board(options, line):
    assert run(f"gen rush {options}").stdout == f"{line}\n"


def test_a_wrong_program_is_shrunk_and_its_failure_is_read_as_rush_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failure = json.loads(run('diff rush --seed 1 --size 5 --program "echo 1" --json').stdout)
    failure = failure["failure"]
    assert len(failure["input"].strip()) == 16
    again = json.loads(run(failure["command"].removeprefix("cpsolve") + " --json").stdout)
    assert again["failure"] == failure


def test_bench_times_each_board_of_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("jams.in").write_text(f"{LINE}\nAAx.{'.' * 12}\n")
    Path("jams.out").write_text("3\n-1\n")
    done = run("bench . --format rush --backend bfs --out results.jsonl")
    assert done.exit_code == 0
    assert "2 of 2" in done.stdout
