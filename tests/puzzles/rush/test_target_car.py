"""Boards on which another car than A is to be freed, and the files that people keep boards in."""

import json
from pathlib import Path
from random import Random
from string import ascii_letters

import pytest
from commands import run
from drawn import by_bfs
from folders import RELEASED

from cpsolve import CpsolveError, InputError, Rush, check, parse, read, solve
from cpsolve.formats.format import Recipe
from cpsolve.puzzles.rush.generate import generate

# Car A can leave in one slide, and the red car needs four.
RED = "AA.... ...B.. XX.B.C ...B.C ..DDD. ......"
LINE = RED.replace(" ", "")
PLAIN = "..CCD..B.DAAB...EE......x"
TABLE = "car,orientation,col,row,length\nA,H,1,1,2\nB,V,4,2,3\nC,V,6,3,2\nD,H,3,5,3\nX,H,1,3,2\n"
RELEASED_MODEL = RELEASED / "d36acd5/cars.py"

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize("backend", ["cp", "bfs"])
@pytest.mark.parametrize("letter", "XRrx")
def test_the_target_is_freed_and_comes_first_in_the_plan(backend, letter):
    board = LINE.replace("X", letter)
    found = json.loads(
        run(f"solve --target {letter} --backend {backend} --json", stdin=board).stdout
    )
    assert (found["steps"], found["names"][:2]) == (4, [letter, "A"])
    assert found["plan"][-1][0] == [4, 2]
    assert run("solve --target A", stdin=board).stdout == "1\n"


@pytest.mark.parametrize("seed", range(12))
def test_no_choice_of_letters_changes_an_answer(seed):
    rng = Random(seed)
    board = generate(Recipe(size=5, wild=True), rng)
    free = [c for c in ascii_letters if c != "o" and (c != "x" or not board.walls)]
    letters = rng.sample(free, len(board.names))
    if "x" in letters[1:]:  # Only the target may be an x.
        letters.insert(0, letters.pop(letters.index("x")))
    renamed = [
        row.translate(str.maketrans("".join(board.names), "".join(letters))) for row in board.rows
    ]
    other = Rush(renamed, target=letters[0])
    assert solve(other).answer == by_bfs(other) == by_bfs(board)


def test_among_small_letters_o_is_a_car_and_a_doubtful_x_is_refused():
    (board,) = parse("..o. xxo. ..o. ....".replace(" ", "\n"), target="x")
    assert (board.names, by_bfs(board)) == (("x", "o"), -1)
    with pytest.raises(InputError, match="x could be a wall or a car"):
        parse("..x.rrx.........", target="r")


def test_a_model_gets_the_boards_own_letters_with_the_target_first():
    (board,) = parse(LINE, target="X")
    # As it was released, this model looks up car A, and so frees the wrong car here.
    with pytest.raises(CpsolveError, match="car X is not at the right edge"):
        solve(board, model=RELEASED_MODEL, backend="cp")
    Path("cars.py").write_text(RELEASED_MODEL.read_text().replace('puzzle.names.index("A")', "0"))
    result = solve(board, model="cars.py", backend="cp")
    assert result.steps == 4
    check(board, result.plan)
    Path("red.txt").write_text(LINE)
    done = run("check red.txt - --target X", stdin=json.dumps({"plan": result.plan[:-1]}))
    assert "car X is not at the right edge" in done.stdout


@pytest.mark.parametrize("between", ["", "\n"])
@pytest.mark.parametrize(
    ("rows", "letter"),
    [
        *((RED.replace("X", letter), letter) for letter in "XRrPz"),
        (RED.replace("A", "E"), "X"),
        (RED.replace("D", "R"), "X"),
        (RED.lower().replace("x", "r"), "r"),
        ("A... AXX. .... ....", "X"),
        ("KK.. AA.. .... ....", "A"),
        ("BB.. AA.. .xx. ....", "A"),
        (".... B... B... AA..", "A"),
    ],
)
def test_a_target_that_is_beyond_doubt_needs_no_option(rows, letter, between):
    assert parse(rows.replace(" ", between)) == [Rush(rows.split(), target=letter)]


IN_TURN = "AA...... BBCCDDEE FFGGHHII RR...... JJKKLLMM NNOOPPQQ ........ ........"


@pytest.mark.parametrize("format", [None, "rush"])
@pytest.mark.parametrize(
    ("text", "letter"),
    [
        (LINE.lower(), "x"),
        (LINE.replace("X", "K"), "K"),
        ("AA.. .... XX.. ....", "X"),
        ("AA.. .... KK.. ....", "K"),
        ("AA.. BB.. .... ....", "B"),
        ("AA.. xx.. .... ....", "x"),
        (".... AAXX .... ....", "X"),
        (".... XXAA .... ....", "X"),
        (".... AA.. rr.. ....", "r"),
        ("AA.. ..XX .... ....", "X"),
        ("AA.. RRR. .... ....", "R"),
        ("AA.. PP.. XX.. ....", "P"),
        (IN_TURN, "R"),
        (IN_TURN.replace(" ", ""), "R"),
    ],
)
def test_a_target_in_doubt_is_refused_and_the_option_is_named(text, letter, format):
    text = text.replace(" ", "\n")
    with pytest.raises(InputError, match=f"which car to free; .* --target {letter}"):
        parse(text, format=format)
    assert parse(text, target=letter)[0].names[0] == letter


def test_the_boards_of_one_file_have_one_target():
    with pytest.raises(InputError, match=":2: this board seems to be for car A, and the first for"):
        parse(f"{LINE}\n{PLAIN}")


@pytest.mark.parametrize(
    ("rows", "target", "message"),
    [
        ("xxbx aabx xxxx xxxx", "a", "if x means empty"),
        ("xxox aaox xxxx xxxx", "a", "if x means empty"),
        ("CCBx AABx DDEE FFGG", None, "if x means empty"),
        ("..o. AAo. .... ....", None, "o could be empty or a car"),
    ],
)
def test_an_x_or_an_o_that_may_mean_something_else_is_refused(rows, target, message):
    with pytest.raises(InputError, match=message):
        parse(rows.replace(" ", "\n"), target=target)


@pytest.mark.parametrize(
    "text",
    [
        f"03 {PLAIN.replace('.', 'o')} 41\n03 {PLAIN} 41\n",
        f"# two boards\n{PLAIN}  # easy\n#again\n########\n# {LINE}\n{PLAIN}\n",
        f"Beginner\n{PLAIN}\nExpert\n{PLAIN}\n",
        "Jam-1\n..CCD\n..B.D\nAAB..\n.EE..\n....x\nNovel\n..CCD\n..B.D\nAAB..\n.EE..\n....x\n",
    ],
)
def test_database_lines_comments_and_titles_are_read(text):
    assert parse(text, format="rush") == parse(PLAIN, format="rush") * 2


@pytest.mark.parametrize(
    "first",
    [
        LINE.replace("A", "E").replace(".", "-"),
        LINE.lower().replace(".", "_"),
        "#" + PLAIN[1:],
        f"easy: {LINE.replace('.', '0')}",
        "bbccdd eeffgg xxhhii jjkkll mmnnpp qqrrss".replace(" ", "\n"),
        "bcde bcde xxfg hhfg".replace(" ", "\n"),
    ],
)
def test_a_board_is_never_skipped_as_a_title_or_a_comment(first):
    with pytest.raises(InputError) as caught:
        parse(f"{first}\n{PLAIN}\n", format="rush")
    assert caught.value.line == 1


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "Board one\n" + TABLE.replace(",", ";").replace("H", "h") + ";;;;\n",
        TABLE.replace(",", ", ").title(),
        TABLE + "# Card 12, for 2 players\n",
        "".join("\t".join(row.split(",")[::-1]) + "\n" for row in TABLE.split()),
    ],
)
@pytest.mark.parametrize("format", [None, "rush"])
def test_a_table_of_cars_counts_from_1_and_frees_x(text, format):
    assert parse(text, name="9x9/Rushhour6x6_1.csv", format=format) == parse(LINE, target="X")


def test_a_table_keeps_names_of_two_letters_and_takes_another_target():
    Path("6x6.csv").write_text(TABLE.replace("B,", "AB,"))
    assert json.loads(run("solve 6x6.csv --json").stdout)["names"] == ["X", "A", "C", "D", "AB"]
    assert "Cars X, C, D and AB cannot finish" in run("explain 6x6.csv --why").stdout
    assert solve(read("6x6.csv", target="A")[0]).steps == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("cars.csv", "", "", "1: a table of cars does not say how large its board is"),
        ("6x6-9x9.csv", "", "", "1: a table of cars does not say"),
        ("6x7.csv", "", "", "1: the file's name says 6x7"),
        ("6x6.csv", "A,H,1", "A,H,0", "2: car A is not on the board"),
        ("6x6.csv", "A,H,1,1,2", "A,H,1,1,999999999", "2: car A is not on the board"),
        ("6x6.csv", "A,H,1,1,2", "A,H,1,1,1", "2: car A must be 2 or more"),
        ("6x6.csv", "A,H,1,1,2", "A,H,1,1", "2: row has 4 cells"),
        ("6x6.csv", "B,V", "#2,V", "3: this could be a comment or a car"),
        ("6x6.csv", "B,V", "# B,V", "3: this could be a comment or a car"),
        ("7x7.csv", "", "", "1: this table may count from 0"),
        ("6x6.csv", "A,H", "A,D", "2: expected H or V"),
        ("6x6.csv", "A,H,1,1", "A,V,1,2", "6: car X overlaps car A"),
        ("6x6.csv", "C,V", "B,V", "4: each car needs a name of its own"),
        ("6x6.csv", "X,H", "X,V", "6: car X must be horizontal"),
        ("6x6.csv", "X,H", "R,H", "1: there is no car X; name another with --target"),
    ],
)
def test_a_wrong_table_is_refused_at_its_line(name, old, new, message):
    with pytest.raises(InputError) as caught:
        parse(TABLE.replace(old, new), name=name)
    assert str(caught.value).startswith(f"{name}:{message}")


@pytest.mark.parametrize("letter", "Xx")
def test_gen_diff_and_bench_follow_the_target(letter):
    assert run(f"gen rush --target {letter} --seed 1 --size 5 --count 2 --out set").exit_code == 0
    assert letter * 2 in Path("set/rush-1.in").read_text()
    done = run(f"bench set --target {letter} --backend bfs --out results.jsonl")
    assert (done.exit_code, "2 of 2" in done.stdout, "not used" in done.stderr) == (0, True, False)
    assert "2 agreed" in run(f"diff set --target {letter}").stdout
    line = f'diff rush --target {letter} --seed 1 --size 5 --program "echo 1" --json'
    failure = json.loads(run(line).stdout)["failure"]
    assert letter * 2 in failure["input"]
    again = json.loads(run(failure["command"].removeprefix("cpsolve") + " --json").stdout)
    assert again["failure"] == failure


@pytest.mark.parametrize(
    ("name", "text", "options", "answer"),
    [
        ("6x6.csv", TABLE, "", 4),
        ("red.txt", LINE, "--target X", 4),
        ("red.txt", LINE, "--target A", 1),
    ],
)
def test_bench_takes_one_file_of_cars(name, text, options, answer):
    Path(name).write_text(text)
    assert f" {answer} in " in run(f"bench {name} {options} --backend bfs --out out.jsonl").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve --target XY", "one letter"),
        ("solve --target X --format picture", "--target is for rush files"),
        ("gen mapf --target X", "is not for mapf"),
    ],
)
def test_a_target_that_means_nothing_is_refused(line, message):
    done = run(line, stdin="AB\n")
    assert (done.exit_code, message in done.stderr) == (2, True)
