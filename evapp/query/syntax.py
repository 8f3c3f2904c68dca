"""The syntax of the query language. What isn't an operator is words.

Scripts nest brackets deeper than Python can recurse, so nothing that reads a query recurses.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from evapp.api import UsageError

DEEPEST = 10_000

# What a Chinese keyboard or a word processor types for each operator. Lengths stay the same.
_PLAIN_SIGNS = str.maketrans("“”„＂「」：（）＊－＜＞＝", '"""""":()*-<>=')
# A command line that isn't UTF-8 arrives with these, which SQLite and JSON refuse.
_UNSTORABLE = re.compile("[\ud800-\udfff]")
_OPENING = re.compile(r"\s*(?:(?P<bracket>[()])|(?P<minus>-)(?![-\s)]|$))?")
_FIELD = re.compile(r"(?P<name>[^\W\d][\w.-]*)(?P<operator>:?[<>]=?|[:=])(?![\s)]|$)")
# A quote opens only at the start of a word, so 27" is a word. It need not be closed.
_QUOTED = re.compile(r'"(?P<text>(?:[^"]|"")*+)"?(?P<star>\*)?')
_OPERATOR = re.compile(r"(?:AND|OR|NOT)(?=\()")
_BRACKET_OR_END = re.compile(r"[()\s]|\Z")


@dataclass(frozen=True)
class Words:
    """Words that stand side by side: one bare word, INV-2041, or a phrase."""

    text: str
    start: int
    """Where the query has the text."""
    quoted: bool = False
    prefix: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text) + self.quoted * self.text.count('"')


@dataclass(frozen=True)
class Filter:
    """A test of a field, a label or a prediction."""

    name: str
    operator: str
    """One of : = < <= > >="""
    value: Words


class Group:
    def __init__(self, *parts: Node) -> None:
        self.parts = parts
        depths = (part.depth for part in parts if isinstance(part, Group))
        self.depth: int = 1 + max(depths, default=0)


class Not(Group):
    """It has one part."""


class AnyOf(Group):
    pass


class AllOf(Group):
    def __init__(self, *parts: Node, explicit: bool = False) -> None:
        super().__init__(*parts)
        self.explicit = explicit
        """AND was typed, so even a ranked search requires every part."""


Node: TypeAlias = Words | Filter | Group
_Item: TypeAlias = Node | str


def parse(text: str, is_field: Callable[[str], bool]) -> AllOf:
    """`name:value` is a filter only if `is_field(name)`, which leaves URLs and logs as words."""
    levels: list[list[_Item]] = [[]]
    for item in _scan(text, is_field):
        if item == "(":
            if len(levels) > DEEPEST:
                raise UsageError(
                    f"The query nests brackets more than {DEEPEST:,} deep. "
                    "One pair can hold any number of words, as in (a OR b OR c)."
                )
            levels.append([])
        elif item != ")":
            levels[-1].append(item)
        elif len(levels) > 1:
            _close(levels)
    while len(levels) > 1:
        _close(levels)
    return _combine(levels[0])


def flatten(node: Node, opens: Callable[[Group], bool]) -> Iterator[Node]:
    """The parts of a query, in order. Each group that `opens` gives way to its own parts."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Group) and opens(node):
            waiting += reversed(node.parts)
        else:
            yield node


def leaves(node: Node) -> list[Words | Filter]:
    """The words and filters in a query, in order."""
    return [part for part in flatten(node, lambda _: True) if not isinstance(part, Group)]


def wanted_words(node: Node) -> list[Words]:
    """The words that aren't excluded."""
    parts = flatten(node, lambda group: not isinstance(group, Not))
    return [part for part in parts if isinstance(part, Words)]


def field_name(text: str) -> str | None:
    """The name, if the text has the form of a filter."""
    field = _FIELD.match(text.translate(_PLAIN_SIGNS))
    return field["name"] if field else None


def as_value(text: str) -> str:
    """How to write a label or another value after `name:`, so that it is read as it stands."""
    return text if re.fullmatch(r"\w[\w-]*", text) else '"' + text.replace('"', '""') + '"'


def _scan(text: str, is_field: Callable[[str], bool]) -> Iterator[_Item]:
    """Words, filters, and the signs ( ) and - as strings."""
    text = _UNSTORABLE.sub("?", text)
    signs, place = text.translate(_PLAIN_SIGNS), 0
    while opening := _OPENING.match(signs, place):
        place = opening.end()
        if opening.lastgroup:
            yield opening[opening.lastgroup]
            continue
        if place == len(signs):
            return
        field = _FIELD.match(signs, place)
        if field and is_field(field["name"]):
            value, place = _words(text, signs, field.end())
            yield Filter(field["name"], field["operator"].lstrip(":") or ":", value)
        elif operator := _OPERATOR.match(signs, place):
            yield Words(operator[0], place)
            place = operator.end()
        else:
            words, place = _words(text, signs, place)
            yield words


def _words(text: str, signs: str, start: int) -> tuple[Words, int]:
    """The words that start there, and where the query goes on."""
    # Values are cut from the text as typed: a label may hold a full-width bracket.
    if quoted := _QUOTED.match(signs, start):
        start, end = quoted.span("text")
        words = Words(text[start:end].replace('""', '"'), start, True, bool(quoted["star"]))
        return words, quoted.end()
    end = _end_of_word(signs, start)
    length = len(signs[start:end].rstrip("*"))
    return Words(text[start : start + length], start, prefix=start + length < end), end


def _end_of_word(signs: str, start: int) -> int:
    """A word keeps the brackets that it opens itself, as f(x) does. Any other closes a group."""
    depth = 0
    for sign in _BRACKET_OR_END.finditer(signs, start):
        depth += 1 if sign[0] == "(" else -1
        if depth < 0 or sign[0] not in ("(", ")"):
            break
    return sign.start()


def _close(levels: list[list[_Item]]) -> None:
    inside = _combine(levels.pop())
    levels[-1].append(inside)


def _combine(items: list[_Item]) -> AllOf:
    """OR binds tighter than a space. An operator with nothing to work on is dropped."""
    if all(_operator(item) for item in items):
        return AllOf(*(item for item in items if isinstance(item, Words)))
    choices: list[list[Node]] = []
    negated = alternative = False
    for item in items:
        operator = _operator(item)
        negated ^= operator in ("-", "NOT")
        alternative |= operator == "OR"
        if not operator and not isinstance(item, str):
            if not (alternative and choices):
                choices.append([])
            choices[-1].append(Not(item) if negated else item)
            negated = alternative = False
    parts = [AnyOf(*nodes) if nodes[1:] else nodes[0] for nodes in choices]
    return AllOf(*parts, explicit=len(parts) > 1 and "AND" in map(_operator, items))


def _operator(item: _Item) -> str | None:
    if isinstance(item, str):
        return item
    if isinstance(item, Words) and not (item.quoted or item.prefix):
        return item.text if item.text in ("AND", "OR", "NOT") else None
    return None
