"""The syntax of the query language. Every string is a query: what isn't an operator is words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

_DEEPEST = 20  # brackets nested further than this are punctuation

# What a Chinese keyboard or a word processor types for each operator. Lengths stay the same.
_PLAIN_SIGNS = str.maketrans("“”„＂「」：（）＊－＜＞＝", '"""""":()*-<>=')
# A command line that isn't UTF-8 arrives with these, which SQLite and JSON refuse.
_UNSTORABLE = re.compile("[\ud800-\udfff]")
_OPENING = re.compile(r"\s*(?:(?P<bracket>[()])|(?P<minus>-)(?![-\s)]|$))?")
_FIELD = re.compile(r"(?P<name>[^\W\d][\w.-]{0,99})(?P<operator>:?[<>]=?|[:=])(?![\s)]|$)")
# A quote opens only at the start of a word, so 27" is a word. It need not be closed.
_VALUE = re.compile(r'"(?P<quoted>(?:[^"]|"")*)"?(?P<star>\*)?|(?P<bare>\S*[^\s)])')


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


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class AllOf:
    parts: tuple[Node, ...]
    explicit: bool = False
    """AND was typed, so even a ranked search requires every part."""


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Node, ...]


Node: TypeAlias = Words | Filter | Not | AllOf | AnyOf
_Item: TypeAlias = Node | str


def parse(text: str, is_field: Callable[[str], bool]) -> AllOf:
    """`name:value` is a filter only if `is_field(name)`, which leaves URLs and logs as words."""
    levels: list[list[_Item]] = [[]]
    for item in _scan(text, is_field):
        if item == "(":
            if len(levels) <= _DEEPEST:
                levels.append([])
        elif item != ")":
            levels[-1].append(item)
        elif len(levels) > 1:
            _close(levels)
    while len(levels) > 1:
        _close(levels)
    return _combine(levels[0])


def leaves(node: Node) -> Iterator[Words | Filter]:
    """The words and filters in a query, in order."""
    if isinstance(node, Words | Filter):
        yield node
    else:
        for part in [node.part] if isinstance(node, Not) else node.parts:
            yield from leaves(part)


def wanted_words(node: Node) -> Iterator[Words]:
    """The words that aren't excluded."""
    if isinstance(node, Words):
        yield node
    elif isinstance(node, AllOf | AnyOf):
        for part in node.parts:
            yield from wanted_words(part)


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
        field = _FIELD.match(signs, place)
        if field and not is_field(field["name"]):
            field = None
        value = _VALUE.match(signs, field.end() if field else place)
        if not value:
            return
        words, place = _words(text, value), value.end()
        yield Filter(field["name"], field["operator"].lstrip(":") or ":", words) if field else words


def _words(text: str, value: re.Match[str]) -> Words:
    # Values are cut from the text as typed: a label may hold a full-width bracket.
    if value["bare"]:
        length = len(value["bare"].rstrip("*"))
        start = value.start()
        return Words(text[start : start + length], start, prefix=length < len(value["bare"]))
    start, end = value.span("quoted")
    return Words(text[start:end].replace('""', '"'), start, True, bool(value["star"]))


def _close(levels: list[list[_Item]]) -> None:
    inside = _combine(levels.pop())
    levels[-1].append(inside)


def _combine(items: list[_Item]) -> AllOf:
    """OR binds tighter than a space. An operator with nothing to work on is dropped."""
    if all(_operator(item) for item in items):
        return AllOf(tuple(item for item in items if isinstance(item, Words)))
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
    parts = tuple(AnyOf(tuple(nodes)) if nodes[1:] else nodes[0] for nodes in choices)
    return AllOf(parts, explicit=len(parts) > 1 and "AND" in map(_operator, items))


def _operator(item: _Item) -> str | None:
    if isinstance(item, str):
        return item
    if isinstance(item, Words) and not (item.quoted or item.prefix):
        return item.text if item.text in ("AND", "OR", "NOT") else None
    return None
