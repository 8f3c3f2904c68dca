"""JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import orjson

from evapp.api import Loss


class JsonLines:
    def write(
        self, rows: Iterable[dict[str, Any]], columns: Sequence[str], output: BinaryIO
    ) -> list[Loss]:
        output.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        return []
