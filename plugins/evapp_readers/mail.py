"""Single emails and mailboxes. Attachments are named, but not read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from functools import partial
from typing import Any, BinaryIO

from evapp.api import Content, EvappError, InputFile, Problem, Row
from evapp.api.files import parsing

_LARGEST_EMAIL = 200_000_000
_TOO_LARGE = f"It holds an email of more than {_LARGEST_EMAIL:,} bytes. Remove its attachments."
_SEPARATOR = re.compile(rb"From \S* .*\d\d:\d\d")


class Eml:
    def read(self, file: InputFile) -> Iterator[Content]:
        raw = file.binary().read(_LARGEST_EMAIL + 1)
        if len(raw) > _LARGEST_EMAIL:
            raise EvappError(_TOO_LARGE)
        yield _content(raw, file)


class Mbox:
    def read(self, file: InputFile) -> Iterator[Row | Problem]:
        for line, raw in _split(file.binary()):
            try:
                email = _content(raw, file)
            except EvappError as error:
                yield Problem(str(error), line=line)
            else:
                name = email.fields.pop("message_id", None)
                yield line, {"id": name, "title": email.title, "text": email.text, **email.fields}


def _split(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each email with its line. `mailbox` would need a path, and opens it for writing."""
    start, email = 1, bytearray()
    for number, line in enumerate(iter(partial(stream.readline, _LARGEST_EMAIL), b""), 1):
        if _SEPARATOR.match(line):
            if email.strip():
                yield start, bytes(email)
            start, email = number, bytearray()
        else:
            email += line[1:] if re.match(rb">+From ", line) else line
            if len(email) > _LARGEST_EMAIL:
                raise EvappError(_TOO_LARGE)
    if email.strip():
        yield start, bytes(email)


def _content(raw: bytes, file: InputFile) -> Content:
    with parsing():  # The email package has many ways to fail on a header.
        message = message_from_bytes(raw.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
        sent = getattr(message["date"], "datetime", None)
        attachments = [name for part in message.walk() if (name := part.get_filename())]
    if not message.keys():
        raise EvappError("It has no email headers. If it is plain text, use --format text.")
    fields: dict[str, Any] = {
        name.replace("-", "_"): _header(message, name, file)
        for name in ("from", "to", "cc", "message-id")
    }
    if sent:
        fields["date"] = sent.isoformat()
    fields["attachments"] = attachments
    fields = {name: value for name, value in fields.items() if value}
    return Content(_body(message, file), _header(message, "subject", file), fields)


def _header(message: EmailMessage, name: str, file: InputFile) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    with parsing():
        if not raw.isascii():  # Against the standard, but older Chinese mail programs do it.
            raw = file.decode(raw.encode(errors="surrogateescape"), message.get_content_charset())
        # Read as unstructured text, since the address parser drops what it doesn't understand.
        return str(policy.default.header_factory("subject", " ".join(raw.split())))


def _body(message: EmailMessage, file: InputFile) -> str:
    for kind in ("plain", "html"):
        with parsing():
            part: Any = message.get_body((kind,))
            if part is None:
                continue
            text = file.decode(part.get_payload(decode=True), part.get_content_charset())
        if kind == "html":
            from evapp_readers.html import read_html

            return read_html(text).text
        if text.strip():
            return text.replace("\r\n", "\n").strip()
    return ""
