"""YAML as a tree of texts, lists and mappings, which know their lines. No object is constructed.

The library is slow to import, so import this module only once a file is known to be YAML.
"""

import re
import sys
import textwrap
from dataclasses import dataclass
from typing import Any

import yaml

from cpsolve.core.errors import InputError
from cpsolve.formats import limits
from cpsolve.formats.text import Source, quote

_LOADER: Any = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_TAG = re.compile(r"tag:yaml.org,2002:(map|seq|str|int|float|bool|null|python/(tuple|list))")
# With a leading zero, a number is octal to some loaders and decimal to others.
_WHOLE = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,17}))(\.0*)?")
_SMALL = {str(n): n for n in range(limits.MAP_SIDE.most)}  # Looking these up beats parsing them.
_TEXT, _LIST, _MAPPING = _KINDS = yaml.ScalarEvent, yaml.SequenceStartEvent, yaml.MappingStartEvent
_NULLS = {"", "~", "null", "Null", "NULL"}


@dataclass(slots=True)
class Node:
    """A part of a file. The library's own nodes take far more memory."""

    line: int
    kind: type[yaml.Event]  # That of the event with which it begins.
    value: Any  # The text, or a list of nodes. In a mapping, each key is followed by its value.
    is_null: bool


@dataclass(slots=True)
class Value:
    """A node of the tree, with the name that messages call it by."""

    source: Source
    node: Node
    name: str

    @property
    def line(self) -> int:
        return self.node.line

    def error(self, cause: str) -> InputError:
        return self.source.error(self.line, f"{self.name} {cause}")

    def is_empty(self) -> bool:
        return not self.node.value or self.is_null()

    def is_given(self) -> bool:
        """Whether anything stands after the key, even `null` or `[]`."""
        return bool(self.node.value != "")

    def is_null(self) -> bool:
        return self.node.is_null

    def is_text(self) -> bool:
        return self.node.kind is _TEXT and not self.is_empty()

    def is_mapping(self) -> bool:
        return self.node.kind is _MAPPING

    def key(self, name: str) -> "Value":
        """One of a mapping's keys, whose line may be above that of its value."""
        node = next(left for left in self.node.value[::2] if left.value == name)
        return Value(self.source, node, "the key")

    def fields(self, *required: str) -> dict[str, "Value"]:
        """The values of a mapping by key, which must include the required ones."""
        if not self.is_mapping():
            raise self.error("must hold `key: value` pairs")
        fields: dict[str, Value] = {}
        for left, right in zip(self.node.value[::2], self.node.value[1::2], strict=True):
            key = Value(self.source, left, "a key")
            name = key.text()
            if name in fields:
                raise key.error(f"is repeated: {quote(name)}")
            if name == "<<":
                raise key.error("merges others with `<<`; write them out")
            fields[name] = Value(self.source, right, quote(name))
        for name in required:
            if name not in fields:
                raise self.error(f"has no {name!r}")
        return fields

    def items(self, each: str) -> list["Value"]:
        """The values of a list. Messages call each of them `each`."""
        if self.is_empty():
            return []
        if self.node.kind is not _LIST:
            raise self.error("must be a list")
        return [Value(self.source, node, each) for node in self.node.value]

    def text(self) -> str:
        if self.node.kind is not _TEXT:
            raise self.error("must be a single value")
        return str(self.node.value)

    def whole(self) -> int:
        if not (match := _WHOLE.fullmatch(self.text())):
            raise self.error(f"must be a plain whole number, not {quote(self.text())}")
        return int(match[1])

    def pair(self) -> tuple[int, int]:
        """The two whole numbers of a list such as [3, 2]."""
        if self.node.kind is not _LIST or len(self.node.value) != 2:
            raise self.error("must be two whole numbers, as in [3, 2]")
        left, right = self.node.value
        if left.kind is right.kind is _TEXT and left.value in _SMALL and right.value in _SMALL:
            return _SMALL[left.value], _SMALL[right.value]
        x, y = self.items(f"each part of {self.name}")
        return x.whole(), y.whole()


def quoted(text: str) -> str:
    """Any text as a YAML string on one line."""
    return yaml.safe_dump(text, default_style='"', width=limits.FILE_BYTES.most).strip()


def load(source: Source, read_once: str | None = None) -> Value:
    """The root of a file's tree. Text that is not plain, small YAML raises `InputError`.

    `read_once` is a key whose aliased values the caller reads only once, so they count only once.
    """
    text = textwrap.dedent("".join(f"{text.rstrip()}\n" for _, text in source.numbered()))
    try:
        root = _tree(source, text, read_once)
    except yaml.MarkedYAMLError as error:
        line = source.first + (error.problem_mark.line if error.problem_mark else 0)
        cause = ", ".join(filter(None, (error.context, error.problem)))
        line = min(line, len(source.lines))
        hint = "; indent with spaces, not tabs" if "\t" in source.lines[line - 1].rstrip() else ""
        raise source.error(line, f"bad YAML: {cause}{hint}") from None
    except (yaml.YAMLError, UnicodeError):
        raise source.error(source.first, "bad YAML: it holds an unprintable character") from None
    if root is None:
        raise source.error(source.first, "the file holds only comments")
    return Value(source, root, "the file")


def _tree(source: Source, text: str, read_once: str | None) -> Node | None:
    """Build the tree from the parser's events, and refuse it as soon as it is too large.

    Deep nesting would crash the parser, and aliases can multiply a small file many times over.
    """
    values = characters = 0
    anchors: dict[str, tuple[Node, int, int] | None] = {}  # With its values and characters.
    opened: list[tuple[list[Node], str | None, int, int]] = []  # With those counts before it.
    nodes: list[Node] = []  # Those of the innermost open list or mapping, or else the root.
    most_values, most_characters = limits.YAML_VALUES.most, limits.YAML_CHARACTERS.most
    for event in iter(_LOADER(text).get_event, None):
        kind, line = type(event), source.first + event.start_mark.line
        if kind in _KINDS:
            anchor, tag = event.anchor, event.tag
            if tag and not _TAG.fullmatch(tag):
                raise source.error(line, f"the YAML tag {quote(tag)} is not plain data")
            if anchor in anchors:
                raise source.error(line, f"bad YAML: found duplicate anchor {quote(anchor)}")
            if kind is _TEXT:
                value = sys.intern(event.value)  # A large file repeats a few numbers.
                is_null = tag.endswith(":null") if tag else value in _NULLS and event.implicit[0]
                nodes.append(Node(line, kind, value, is_null))
                characters += len(value)
            else:
                opened.append((nodes, anchor, values, characters))
                source.require_within(line, len(opened), limits.YAML_DEPTH)
                nodes.append(Node(line, kind, [], False))
                nodes = nodes[-1].value
            values += 1
            if anchor:  # A list or a mapping has no size until it ends.
                anchors[anchor] = (nodes[-1], 1, len(value)) if kind is _TEXT else None
        elif isinstance(event, yaml.CollectionEndEvent):
            nodes, anchor, values_before, characters_before = opened.pop()
            if anchor:
                anchors[anchor] = nodes[-1], values - values_before, characters - characters_before
        elif kind is yaml.AliasEvent:
            if not (anchored := anchors.get(event.anchor)):
                raise source.error(line, "bad YAML: the alias names no finished value above it")
            node, more_values, more_characters = anchored
            if nodes and nodes[-1].value == read_once:
                more_values, more_characters = 1, 0
            nodes.append(node)
            values, characters = values + more_values, characters + more_characters
        elif kind is yaml.DocumentStartEvent and nodes:
            raise source.error(line, "bad YAML: expected a single document, but found another")
        if values > most_values or characters > most_characters:
            source.require_within(line, values, limits.YAML_VALUES)
            source.require_within(line, characters, limits.YAML_CHARACTERS)
    return nodes[0] if nodes else None
