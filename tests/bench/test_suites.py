"""Tables and folders are read as people save them, and bad ones are refused by line."""

import re
from pathlib import Path

import pytest

import cpsolve
from cpsolve.bench.suite import read_suite
from cpsolve.core.errors import InputError

MAP = "type octile\nheight 2\nwidth 4\nmap\n....\n@.@@\n"
SCENARIO = "version 1\n0\tt.map\t4\t2\t0\t0\t3\t0\t3\n0\tt.map\t4\t2\t3\t0\t0\t0\t3\n"
TABLE = "map\tscenario\tagents\toptimum\nt.map\tt.scen\t1\t3\nt.map\tt.scen\t2\t\n"
TWO_CASES = "5 3 1\n#####\n#a A#\n#####\n4 3 1\n####\n#aA#\n####\n0 0 0\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.map").write_text(MAP)
    (tmp_path / "t.scen").write_text(SCENARIO)
    return tmp_path / "suite.tsv"


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace("\t", ",").replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace("\t", ";").replace(";3", ";3,0").encode("utf-16"),
        TABLE.replace("\t\n", "\t-\n").replace("\t", "   ").encode(),
        TABLE.replace("\t3", "\t3.0").replace("\t\n", "\n").encode(),
        b"My suite\n\n" + TABLE.replace("\nt.map", "\n\t\t\n# a remark\nt.map").encode(),
        b'Optimum, Agents, note, Scenario, Map\n3, 1, "a, b", t.scen, t.map\nNA,2,,t.scen,t.map',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, content):
    table.write_bytes(content)
    read = [(i.name, len(i.puzzle.starts), i.optimum) for i in read_suite(table)]
    assert read == [("t.scen:1", 1, 3), ("t.scen:2", 2, None)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("agents", "robots", ":1: has no header"),
        ("optimum", "agents", ":1: two columns are called agents"),
        ("\t1\t", "\t1.000\t", ":2: agents must be a whole number"),
        ("\t1\t", "\t\t", ":2: the number of agents is missing"),
        ("\t3", "\t3.5", ":2: optimum must be a whole number"),
        ("\t3", "\t3\t4", ":2: row has 5 cells but the header has 4"),
        ("\t", " ", ":3: row has 3 cells but the header has 4"),
        ("t.scen\t2", "lost.scen\t2", ":3: .*lost.scen: cannot be read"),
        (TABLE.partition("\n")[2], "", ": has no rows"),
    ],
)
def test_a_bad_table_is_refused_by_line(table, old, new, message):
    table.write_text(TABLE.replace(old, new))
    with pytest.raises(InputError, match=re.escape(str(table)) + message):
        read_suite(table)


def test_each_case_in_a_folder_is_an_instance_with_its_own_text_and_answer(tmp_path):
    (tmp_path / "two.in").write_text(TWO_CASES)
    (tmp_path / "two.out").write_text("2\n1\n")
    (tmp_path / "blocks.in").write_text("aba\naaa\n")
    instances = read_suite(tmp_path)
    read = [(instance.name, instance.optimum) for instance in instances]
    assert read == [("blocks.in", None), ("two.in#1", 2), ("two.in#2", 1)]
    assert all(cpsolve.parse(instance.text) == [instance.puzzle] for instance in instances)


def test_a_folder_with_no_in_files_gives_its_path_finding_instances(table):
    folder = table.parent
    (folder / "c.txt").write_text("1 3\n. . .\n1\n0 0 0 2\n")
    (folder / "c.out").write_text("2\n")
    (folder / "k.txt").write_text("map_file=t.map\nagents=1\n0,0,3,0\n9,9,9,9\n")
    (folder / "notes.txt").write_text("Run these first.\n")
    (folder / "plan.yaml").write_text("schedule:\n  agent0:\n  - {x: 0, y: 0, t: 0}\n")
    instances = read_suite(folder)
    read = [(instance.name, instance.optimum, len(instance.warnings)) for instance in instances]
    assert read == [("c.txt", 2, 0), ("k.txt", None, 1), ("t.scen", None, 0)]
    assert all(cpsolve.parse(instance.text) == [instance.puzzle] for instance in instances)
    assert read_suite(folder / "c.txt") == instances[:1]
    (folder / "t.in").write_text(MAP + SCENARIO)
    assert [instance.name for instance in read_suite(folder)] == ["t.in"]


def test_answers_must_be_as_many_as_cases(tmp_path):
    (tmp_path / "two.in").write_text(TWO_CASES)
    (tmp_path / "two.out").write_text("2\n")
    with pytest.raises(InputError, match=r"two\.out: has 1 answer, but its input has 2 cases"):
        read_suite(tmp_path)


def test_a_folder_with_no_inputs_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"holds no NAME\.in files"):
        read_suite(tmp_path)


def test_hidden_folders_are_not_searched(tmp_path):
    for folder in (".venv/lib", "inner"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "case.in").write_text("3 1 1\na.A\n")
    assert [Path(each.name).parts[0] for each in read_suite(tmp_path)] == ["inner"]


def test_a_row_that_begins_with_a_hash_is_not_dropped_as_a_comment(tmp_path):
    path = tmp_path / "suite.csv"
    path.write_text("name,map,scenario,agents\n#1,t.map,t.scen,2\n")
    with pytest.raises(InputError, match=":2: this could be a comment or a row"):
        read_suite(path)
