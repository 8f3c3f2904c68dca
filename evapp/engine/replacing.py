"""Writes a file so that a failure leaves whatever was there before."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from evapp.api import EvappError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only if the block succeeds."""
    try:
        # A pipe or a device can't be replaced, and holds nothing to keep.
        with path.open("wb") if path.exists() and not path.is_file() else _draft(path) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise EvappError(f"Can't write {path}: {cause}. Mend that, or write elsewhere.") from error


@contextmanager
def _draft(path: Path) -> Iterator[BinaryIO]:
    path = path.resolve()
    draft = path.with_name(f".evapp-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                path.open("ab").close()  # Replacing would get round a file's being read-only.
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
