"""YAML as the safe loader's tree of nodes, which know their lines. No object is constructed.

The library is slow to import, so import this module only once a file is known to be YAML.
"""

import re
import textwrap
from dataclasses import dataclass

import yaml

from cpsolve.core.errors import InputError
from cpsolve.formats import limits
from cpsolve.formats.text import Source, quote

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_TAG = re.compile(r"tag:yaml.org,2002:(map|seq|str|int|float|bool|null|python/(tuple|list))")
# With a leading zero, a number is octal to some loaders and decimal to others.
_WHOLE = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,17}))(\.0*)?")


@dataclass(frozen=True)
class Value:
    """A node of the tree, with the name that messages call it by."""

    source: Source
    node: yaml.Node
    name: str

    @property
    def line(self) -> int:
        return self.source.first + int(self.node.start_mark.line)

    def error(self, cause: str) -> InputError:
        return self.source.error(self.line, f"{self.name} {cause}")

    def is_empty(self) -> bool:
        return not self.node.value or self.is_null()

    def is_given(self) -> bool:
        """Whether anything stands after the key, even `null` or `[]`."""
        return bool(self.node.value != "")

    def is_null(self) -> bool:
        return self.node.tag.endswith(":null")

    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and not self.is_empty()

    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def key(self, name: str) -> "Value":
        """One of a mapping's keys, whose line may be above that of its value."""
        node = next(left for left, _ in self.node.value if left.value == name)
        return Value(self.source, node, "the key")

    def fields(self, *required: str) -> dict[str, "Value"]:
        """The values of a mapping by key, which must include the required ones."""
        if not self.is_mapping():
            raise self.error("must hold `key: value` pairs")
        fields: dict[str, Value] = {}
        for left, right in self.node.value:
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
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error("must be a list")
        return [Value(self.source, node, each) for node in self.node.value]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("must be a single value")
        return str(self.node.value)

    def whole(self) -> int:
        if not (match := _WHOLE.fullmatch(self.text())):
            raise self.error(f"must be a plain whole number, not {quote(self.text())}")
        return int(match[1])

    def pair(self) -> tuple[int, int]:
        """The two whole numbers of a list such as [3, 2]."""
        if not isinstance(self.node, yaml.SequenceNode) or len(self.node.value) != 2:
            raise self.error("must be two whole numbers, as in [3, 2]")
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
        _require_small(source, text, read_once)
        root = yaml.compose(text, _LOADER)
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


def _require_small(source: Source, text: str, read_once: str | None) -> None:
    """Refuse too large a tree before it is built.

    Deep nesting would crash the loader, and aliases can multiply a small file many times over.
    """
    values = characters = 0
    sizes: dict[str | None, tuple[int, int]] = {}  # The values and characters of each anchor.
    opened: list[tuple[str | None, int, int]] = []  # Each anchor, with those counts before it.
    is_shared = False  # Whether the last event was the key `read_once`.
    for event in yaml.parse(text, _LOADER):
        line = source.first + (event.start_mark.line if event.start_mark else 0)
        if (tag := getattr(event, "tag", None)) and not _TAG.fullmatch(tag):
            raise source.error(line, f"the YAML tag {quote(tag)} is not plain data")
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            values += 1
            source.require_within(line, len(opened), limits.YAML_DEPTH)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            sizes[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in sizes:
                raise source.error(line, "bad YAML: the alias names no finished value above it")
            more_values, more_characters = (1, 0) if is_shared else sizes[event.anchor]
            values, characters = values + more_values, characters + more_characters
        is_shared = isinstance(event, yaml.ScalarEvent) and event.value == read_once
        source.require_within(line, values, limits.YAML_VALUES)
        source.require_within(line, characters, limits.YAML_CHARACTERS)
