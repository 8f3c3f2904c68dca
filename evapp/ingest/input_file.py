"""Opens a file for its reader: decompresses and decodes it, within the limits."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Self

from evapp.api import EvappError
from evapp.api.files import parsing
from evapp.ingest import columns, limits
from evapp.ingest.options import ReadOptions
from evapp.text.encodings import detect_encoding, not_ascii

_BLOCK = 1 << 18
_GZIP = b"\x1f\x8b"
# One stray byte mustn't settle the encoding: so many are awaited, for so many chunks.
_ENOUGH_BYTES = 100
_CHUNKS_AHEAD = 16


class OpenFile:
    """The `InputFile` of a path, or of standard input."""

    def __init__(self, path: Path | None, options: ReadOptions) -> None:
        self.options = options
        self.findings: list[str] = []
        self.encoding = options.encoding
        self.damaged = False
        """Whether any bytes so far were foreign to the encoding, and became U+FFFD."""
        self._closing = ExitStack()
        with parsing():
            source = self._closing.enter_context(path.open("rb")) if path else sys.stdin.buffer
        self._source: Any = source
        self._counted = _Counted(source)
        self._stream: Any = io.BufferedReader(self._counted)
        self._blocks = self._decode()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @property
    def bytes_read(self) -> int:
        return self._counted.count

    def is_column(self, name: str) -> bool:
        return columns.is_column(name, self.options)

    def report(self, finding: str) -> None:
        self.findings.append(finding)

    def beginning(self) -> str:
        """Some whole lines from the start, which will still be read."""
        first = next(self._blocks, "")
        self._blocks = chain([first], self._blocks)
        return first

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(io.StringIO(block, newline="") for block in self._blocks)

    def text(self) -> str:
        blocks, size = [], 0
        for block in self._blocks:
            blocks.append(block)
            size += len(block)
            if size > limits.WHOLE_FILE_CHARACTERS:
                raise EvappError(
                    f"It is longer than {limits.WHOLE_FILE_CHARACTERS:,} characters. "
                    "Split it, or save it as JSON Lines or CSV, which may be any size."
                )
        return "".join(blocks)

    @parsing()
    def binary(self) -> BinaryIO:
        import tempfile
        import zipfile

        stream = self._source
        if not stream.seekable() or self._stream.peek(2).startswith(_GZIP):
            stream = self._closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            stream.writelines(self._chunks())
        if zipfile.is_zipfile(stream):
            with zipfile.ZipFile(stream) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            _check_expansion(stream.seek(0, io.SEEK_END), unpacked)
        stream.seek(0)
        return stream

    def decode(self, data: bytes, declared: str | None = None) -> str:
        if data.isascii() and not declared:
            return data.decode("ascii")
        # Mail that says GB2312 or ASCII is often something wider, so that counts only if it fits.
        with suppress(LookupError, ValueError):
            if declared:
                return data.decode(declared)
        self.encoding = self.options.encoding or detect_encoding(data)
        text = data.decode(self.encoding, errors="replace")
        self.damaged = self.damaged or "\ufffd" in text
        return text

    def _chunks(self) -> Iterator[bytes]:
        size, held = 0, []
        for chunk in self._unpacked():
            size += len(chunk)
            _check_expansion(self.bytes_read, size)
            held.append(chunk)
            # What looks like a bomb waits, so that refusing it doesn't first mean parsing it.
            if size <= self.bytes_read * limits.EXPANSION:
                yield from held
                held.clear()
        yield from held

    def _unpacked(self) -> Iterator[bytes]:
        with parsing():
            stream = self._stream
            if stream.peek(2).startswith(_GZIP):
                import gzip

                stream = gzip.GzipFile(fileobj=stream)
            while chunk := stream.read(_BLOCK) + stream.readline(_BLOCK):
                yield chunk

    def _decode(self) -> Iterator[str]:
        """The text, in blocks that end where lines do."""
        unfinished: list[str] = []
        for text in self._texts():
            # A last CR may be half of a CRLF.
            end = text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1
            if end:
                yield "".join([*unfinished, text[:end]])
                unfinished.clear()
            unfinished.append(text[end:])
            if sum(map(len, unfinished)) > limits.WHOLE_FILE_CHARACTERS:
                raise EvappError(
                    f"It has a line of more than {limits.WHOLE_FILE_CHARACTERS:,} characters, "
                    "and was read no further. Split that line."
                )
        if last := "".join(unfinished):
            unfinished.clear()  # A file on one line isn't held twice.
            yield last

    def _texts(self) -> Iterator[str]:
        chunks, first = self._chunks(), b""
        for chunk in chunks:
            if self.encoding or not chunk.isascii() or b"\0" in chunk:
                break
            # ASCII tells nothing of the encoding, so the question waits for a chunk that does.
            first = first or chunk
            yield chunk.decode("ascii")
        else:
            return
        ahead, telling = [chunk], not_ascii(chunk)
        try:
            while len(ahead) < _CHUNKS_AHEAD and telling < _ENOUGH_BYTES:
                ahead.append(next(chunks, b""))
                telling += not_ascii(ahead[-1])
        finally:  # What came before a failure is still read.
            self.encoding = self.encoding or detect_encoding(b"".join([first, *ahead]))
            decoder = codecs.getincrementaldecoder(self.encoding)()
            yield self._convert(decoder, b"".join(ahead)).removeprefix("\ufeff")
        for chunk in chain(chunks, [b""]):
            yield self._convert(decoder, chunk)

    @parsing()
    def _convert(self, decoder: codecs.IncrementalDecoder, chunk: bytes) -> str:
        state = decoder.getstate()
        try:
            return decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError:
            self.damaged = True
            decoder.setstate(state)
            decoder.errors = "replace"
            return decoder.decode(chunk, final=not chunk)


class _Counted(io.RawIOBase):
    """Counts the bytes taken from a stream, which it leaves open: a pipe can't tell its place."""

    def __init__(self, stream: Any) -> None:
        self.count = 0
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self.count += size
        return size


def _check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(limits.FREE_EXPANSION, packed * limits.EXPANSION):
        raise EvappError(
            f"It unpacks to more than {limits.EXPANSION} times its size, as real documents don't. "
            "If you trust it, unpack it yourself."
        )
