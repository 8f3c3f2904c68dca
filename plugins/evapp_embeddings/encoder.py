"""Text to vectors, through a tokenizer and an ONNX transformer."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evapp.api import EvappError
from evapp.api.matrices import unit
from evapp_embeddings.sources import LIMITS, POOLING, TOKENIZER, weights_in

USUAL_PASSAGE = 256
"""Tokens in a passage, special ones included, for a model that doesn't say."""
BATCH_TOKENS = 512
"""Larger batches are no faster on a processor, and need more memory."""


class Encoder:
    def __init__(self, folder: Path) -> None:
        # Imported here because it reads its telemetry setting as it loads.
        import onnxruntime
        from tokenizers import Tokenizer

        weights = weights_in(folder)
        settings = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        settings.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._session = onnxruntime.InferenceSession(
                weights, settings, providers=["CPUExecutionProvider"]
            )
            limit = _read(folder / LIMITS).get("max_seq_length") or USUAL_PASSAGE
            self._first_token_only = _read(folder / POOLING).get("pooling_mode_cls_token", False)
        except Exception as error:  # Both libraries raise direct subclasses of Exception.
            raise EvappError(
                f"The model in {folder} can't be loaded: {error}. Download or export it again."
            ) from error
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._opening, self._closing = self._special_tokens()
        self._room = limit - len(self._opening) - len(self._closing)
        self._width = self._run([[]]).shape[1]

    def encode(self, texts: Sequence[str], most_passages: int) -> np.ndarray:
        """A unit vector for each text, the mean of its passages'; zeros for an empty text."""
        encodings = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        passages = [
            (row, passage)
            for row, encoding in enumerate(encodings)
            for passage in self._split(encoding.ids, most_passages)
        ]
        vectors = np.zeros((len(texts), self._width), np.float32)
        for batch in _batches(passages):
            rows, tokens = zip(*batch, strict=True)
            np.add.at(vectors, list(rows), unit(self._run(tokens)))
        return unit(vectors)

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        """What the model expects before and after a passage."""
        bare = self._tokenizer.encode("a", add_special_tokens=False).ids
        whole = self._tokenizer.encode("a").ids
        start = whole.index(bare[0])
        return whole[:start], whole[start + len(bare) :]

    def _split(self, tokens: list[int], most: int) -> list[list[int]]:
        """Passages of equal length, so that no scrap at the end counts as a whole one."""
        if not tokens:
            return []
        count = math.ceil(len(tokens) / self._room)
        length = math.ceil(len(tokens) / count)
        starts = np.linspace(0, len(tokens) - length, min(count, most)).astype(int)
        return [tokens[start : start + length] for start in starts]

    def _run(self, passages: Sequence[list[int]]) -> np.ndarray:
        wrapped = [self._opening + passage + self._closing for passage in passages]
        lengths = np.array([len(passage) for passage in wrapped])
        present = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(present.shape, np.int64)
        ids[present] = np.concatenate(wrapped)
        offered = {
            "input_ids": ids,
            "attention_mask": present.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
        }
        wanted = {slot.name for slot in self._session.get_inputs()}
        states = self._session.run(None, {name: offered[name] for name in wanted & set(offered)})[0]
        if self._first_token_only:
            return states[:, 0]
        return (states * present[:, :, None]).sum(axis=1)


def _batches(passages: list[tuple[int, list[int]]]) -> Iterator[list[tuple[int, list[int]]]]:
    """Passages of like length go together, so that little of a batch is padding."""
    ordered = sorted(passages, key=lambda entry: -len(entry[1]))
    start = 0
    while start < len(ordered):
        size = max(1, BATCH_TOKENS // len(ordered[start][1]))
        yield ordered[start : start + size]
        start += size


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
