"""What every format has in common: files as people save them, and the size limits."""

import io
import re
import textwrap
from types import SimpleNamespace

import pytest
from manual import examples, page, section

import cpsolve
from cpsolve.api import reading
from cpsolve.core.errors import InputError
from cpsolve.formats import limits
from cpsolve.formats.text import read_lines
from cpsolve.puzzles import FORMATS

CLEAN = {
    "halloween": "5 3 1\n#####\n#a A#\n#####\n4 3 1\n####\n#Aa#\n####\n0 0 0\n",
    "unlock": "2 1 1\n0 0\n0 1\n1 0\n4 4\n",
    "picture": "AA.\nABB\n",
    "mapf": "type octile\nheight 1\nwidth 3\nmap\n..@\nversion 1\n0\tm.map\t3\t1\t0\t0\t1\t0\t1\n",
    "course": "2 3\n. . @\n@ . .\n1\n0 1 1 2\n",
    "yaml": "map:\n  dimensions: [3, 1]\n  obstacles: []\n"
    "agents:\n- {start: [0, 0], goal: [2, 0]}\n",
}
HABITS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "doubled CR": lambda text: text.replace("\n", "\r\r\n"),
    "Ctrl-Z": lambda text: text + "\x1a",
    "UTF-8 mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "blank lines around": lambda text: f"\n \n{text}\n\n",
    "indent": lambda text: textwrap.indent(text, "    "),
    "tab indent": lambda text: textwrap.indent(text, "\t"),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "Windows code page": lambda text: ("Entrée du jeu\n" + text.replace(" ", "\xa0")).encode(
        "cp1252"
    ),
    "title": lambda text: "Sample Input\n" + text,
    "long title": lambda text: "1601 - The Morning\n======\n\nSample Input 1:\n" + text,
    "fence": lambda text: f"```\n{text}```\n",
    "answers below": lambda text: f"{text}\nOutput for the Sample Input\n\n2\n-1\n",
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("format", CLEAN)
def test_an_ordinary_file_reads_like_a_clean_one(format, habit):
    saved = HABITS[habit](CLEAN[format])
    assert cpsolve.parse(saved) == cpsolve.parse(saved, format=format)
    assert cpsolve.parse(saved) == cpsolve.parse(CLEAN[format])


def test_a_title_does_not_shift_the_line_in_a_message():
    with pytest.raises(InputError, match=r"^<text>:5: piece 2 overlaps"):
        cpsolve.parse("Sample Input\r\n\r\n1 1\r\n0 0\r\n0 0\r\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "1: the file is empty"),
        (b"\xef\xbb\xbf \r\n", "1: the file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "3: this is a binary file"),
        (bytes(64), "1: this is a binary file"),
        ("1 1\n0 0\n".encode("utf-16")[:-1], "1: the file is binary, or is utf-16 text cut short"),
    ],
)
def test_what_is_not_text_is_refused(content, message):
    with pytest.raises(InputError, match=f"^<text>:{message}"):
        cpsolve.parse(content)


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("gone", "cannot be read: (No such|File not)")]
)
def test_what_is_not_a_file_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        cpsolve.read(tmp_path / name)


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(b"ABA\n")))
    document = reading.load("-")
    assert (document.name, document.files, document.format.name) == ("<stdin>", (), "picture")


def test_an_endless_pipe_is_read_only_up_to_the_limit(monkeypatch):
    endless = SimpleNamespace(read=lambda size: b"1" * size)
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=endless))
    with pytest.raises(InputError, match="bytes in a puzzle file"):
        cpsolve.read("-")


@pytest.mark.parametrize("lines", [["A"], ["é"], ["Été\tà", "", "c"]])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_even_a_tiny_file_keeps_its_letters_in_any_encoding(tmp_path, encoding, lines):
    (tmp_path / "table").write_bytes("\r\n".join(lines).encode(encoding))
    assert read_lines(tmp_path / "table") == lines


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("\n" * 1_000_001, limits.LINES),
        ("100000 4 1\n####\n", limits.MAP_SIDE),
        ("9000 9000 1\n####\n", limits.MAP_CELLS),
        ("type octile\nheight 9000\nwidth 9000\nmap\n", limits.MAP_CELLS),
        ("version 1\n0 m.map 9000 9000 0 0 1 1 0\n", limits.MAP_CELLS),
        ("version 1\n" + "0 m.map 2 2 0 0 1 1 0\n" * 20_001, limits.AGENTS),
        ("9000 9000\n. .\n", limits.MAP_CELLS),
        ("1 1\n.\n20001\n", limits.AGENTS),
        ("map_file=m.map\nagents=20001\n", limits.AGENTS),
        ("agents: []\nmap: {dimensions: [9000, 9000], obstacles: []}", limits.MAP_CELLS),
        ("agents:\n- start: " + "[" * 21 + "]" * 21, limits.YAML_DEPTH),
        (
            "map:\n- start: &0 [1]\n" + "".join(f"- &{n + 1} [*{n}, *{n}]\n" for n in range(60)),
            limits.YAML_VALUES,
        ),
        ("2 1 1\naA\n" * 10_001, limits.CASES),
        ("1000000000 1 1\n0 0\n", limits.PIECE_CELLS),
        (("A" * 1000 + "\n") * 201, limits.PIECE_CELLS),
        ("1 " * 201 + "\n0 0\n", limits.PIECES),
        ("2\n0 0\n2000 0\n", limits.PIECE_SIDE),
        ("A" * 2001, limits.PIECE_SIDE),
        ("A\n" * 20_000, limits.MAP_SIDE),
        (f"1\n0 {10**18 + 1}\n", limits.NUMBER),
    ],
    ids=lambda value: value.unit if isinstance(value, limits.Limit) else "",
)
def test_a_size_past_its_limit_is_refused_even_if_only_claimed(text, limit):
    with pytest.raises(InputError, match=re.escape(f"limit is {limit.most:,} {limit.unit}")):
        cpsolve.parse(text)


def test_the_examples_in_the_manual_are_read_as_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tee.map").write_text("height 2\nwidth 3\nmap\n...\n@.@\n")
    manual = page("docs/formats.md")
    headings = re.findall(r"^### (.*\(`(\w+)`\))$", manual, re.MULTILINE)
    assert {format for _, format in headings} == FORMATS.keys()
    for heading, format in headings:
        text = examples(section(manual, heading))[0]
        assert cpsolve.parse(text, format=format) == cpsolve.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "2\n0,0,0,2,\n0,2,0,0,\n",
        "1\nGrid:\n2,3\n...\n@.@\nAgents:\n2\n0,0,2,0,0\n1,0,0,0,2\n",
        "6 6\n11\nAAB..F\n..BCDF\nGPPCDFK\n",
        '{"cars": []}\n',
    ],
)
def test_a_text_in_no_known_format_is_told_so(text):
    with pytest.raises(InputError, match="does not begin a puzzle in any known format"):
        cpsolve.parse(text)


def test_a_comment_may_hold_any_character_of_a_windows_code_page():
    text = b"map: {dimensions: [2, 1], obstacles: []} # %b\nagents: [{start: [0, 0], goal: [1, 0]}]"
    assert cpsolve.parse(text % bytes(range(0x80, 0x100))) == cpsolve.parse(text % b"")


def test_a_long_value_that_aliases_repeat_is_refused():
    text = f"n: &n 1.{'0' * 100_000}\nmap: {{obstacles: [{'[*n, *n], ' * 200}]}}\nagents: []\n"
    with pytest.raises(InputError, match=limits.YAML_CHARACTERS.unit):
        cpsolve.parse(text, format="yaml")
