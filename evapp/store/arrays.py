"""Named numeric arrays, stored in chunks so that a part can be read without the whole."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
import orjson

from evapp.api import StorageError
from evapp.store.database import Database, as_json

CHUNK_BYTES = 1 << 16
NUMERIC = "biuf"

Owner = Literal["segment", "artifact", "block"]


class Damaged(StorageError):
    """Derived data that isn't as it was written."""

    def __init__(self, db: Database) -> None:
        super().__init__(
            f"Some derived data in {db.path} is damaged. Run `evapp check` to mend it."
        )


class StoredArray:
    def __init__(self, db: Database, id: int, dtype: str, shape: str, checksum: int) -> None:
        self._db, self._id, self._checksum = db, id, checksum
        self._chunks: dict[int, np.ndarray] = {}
        try:
            self.dtype = np.dtype(dtype)
            self.shape = tuple(map(int, orjson.loads(shape)))
        except (TypeError, ValueError) as error:
            raise Damaged(db) from error
        if self.dtype.kind not in NUMERIC:
            raise Damaged(db)

    def read(self, *, verify: bool = False, into: np.ndarray | None = None) -> np.ndarray:
        """The whole array. `into` is contiguous memory of the same type and shape."""
        size = self._db.value("SELECT sum(length(data)) FROM chunks WHERE array = ?", self._id)
        if (size or 0) != math.prod(self.shape) * self.dtype.itemsize:
            raise Damaged(self._db)
        array = np.empty(self.shape, self.dtype) if into is None else into
        memory, filled = _bytes_of(array), 0
        sql = "SELECT data FROM chunks WHERE array = ? ORDER BY number"
        for (data,) in self._db.stream(sql, self._id):
            memory[filled : filled + len(data)] = data
            filled += len(data)
        if filled != len(memory) or (verify and zlib.crc32(memory) != self._checksum):
            raise Damaged(self._db)
        return array

    def part(self, start: int, stop: int) -> np.ndarray:
        """Items of the flattened array. The chunks that it reads stay in memory."""
        if start == stop:
            return np.zeros(0, self.dtype)
        each = CHUNK_BYTES // self.dtype.itemsize
        first, last = start // each, (stop - 1) // each
        if first == last:
            items = self._chunk(first)
        else:
            items = np.concatenate([self._chunk(number) for number in range(first, last + 1)])
        if len(items) < stop - first * each:
            raise Damaged(self._db)
        return items[start - first * each : stop - first * each]

    def _chunk(self, number: int) -> np.ndarray:
        if number not in self._chunks:
            sql = "SELECT data FROM chunks WHERE array = ? AND number = ?"
            data = self._db.value(sql, self._id, number)
            if not isinstance(data, bytes) or len(data) % self.dtype.itemsize:
                raise Damaged(self._db)
            self._chunks[number] = np.frombuffer(data, self.dtype)
        return self._chunks[number]


class StoredArrays(dict[str, StoredArray]):
    """One owner's arrays, by name."""

    def __init__(self, db: Database, owner: Owner, owner_id: int) -> None:
        sql = f"SELECT name, id, dtype, shape, checksum FROM arrays WHERE {owner} = ?"
        super().__init__({name: StoredArray(db, *rest) for name, *rest in db.rows(sql, owner_id)})
        self._db = db

    def __missing__(self, name: str) -> StoredArray:
        raise Damaged(self._db)

    def verify(self, names: Iterable[str]) -> None:
        for name in names:
            self[name].read(verify=True)


def write(db: Database, owner: Owner, owner_id: int, arrays: Mapping[str, np.ndarray]) -> None:
    """Store arrays, in place of any of the owner's with the same names."""
    for name, array in arrays.items():
        memory = _bytes_of(np.ascontiguousarray(array))
        db.execute(f"DELETE FROM arrays WHERE {owner} = ? AND name = ?", owner_id, name)
        array_id = db.insert(
            f"INSERT INTO arrays ({owner}, name, dtype, shape, checksum) VALUES (?, ?, ?, ?, ?)",
            *(owner_id, name, array.dtype.str, as_json(array.shape), zlib.crc32(memory)),
        )
        db.execute_many(
            "INSERT INTO chunks VALUES (?, ?, ?)",
            (
                (array_id, number, memory[start : start + CHUNK_BYTES])
                for number, start in enumerate(range(0, len(memory), CHUNK_BYTES))
            ),
        )


def _bytes_of(array: np.ndarray) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
