"""Where a model's files are. Only `fetch` may use the network."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path

from evapp.api import EvappError, NotFound, State

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model.onnx", "model.onnx")
POOLING = "1_Pooling/config.json"
LIMITS = "sentence_bert_config.json"
_FILES = [TOKENIZER, POOLING, LIMITS, *WEIGHTS, *(f"{name}_data" for name in WEIGHTS)]
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_EMBED_AGAIN = "Run `evapp index --using embeddings`, with `-o model=...` if it isn't the default."


def fetch(model: str) -> State:
    """Find or download a model, and describe it so that `locate` finds the very same one."""
    path = Path(model).expanduser()
    if path.is_dir():
        return {"folder": str(path.resolve()), "digest": _digest(path)}
    # A mistyped folder must not be sent to the hub as a name.
    if not _HUB_NAME.fullmatch(model) or path.parent.is_dir():
        raise NotFound(f"There is no folder '{model}'. Give a model's folder, or its owner/name.")
    folder = _cached(model, "main") or _download(model)
    weights_in(folder)
    return {"name": model, "revision": folder.name}


def locate(source: State) -> Path:
    """The folder of a model that `fetch` described."""
    if "name" in source:
        if folder := _cached(source["name"], source["revision"]):
            return folder
        raise NotFound(f"The model {source['name']} isn't on this computer. {_EMBED_AGAIN}")
    folder = Path(source["folder"])
    if not folder.is_dir():
        raise NotFound(f"The model's folder, {folder}, is gone. {_EMBED_AGAIN}")
    if _digest(folder) != source["digest"]:
        raise EvappError(f"The model in {folder} has changed since it was used. {_EMBED_AGAIN}")
    return folder


def weights_in(folder: Path) -> Path:
    for name in WEIGHTS:
        if (folder / name).is_file() and (folder / TOKENIZER).is_file():
            return folder / name
    raise NotFound(
        f"{folder} needs {TOKENIZER}, and {' or '.join(WEIGHTS)}. "
        "Choose a model that has been exported to ONNX."
    )


def _digest(folder: Path) -> str:
    with weights_in(folder).open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()


def _cached(name: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    def find(file: str) -> Path | None:
        found = try_to_load_from_cache(name, file, revision=revision)
        return Path(found) if isinstance(found, str) else None

    tokenizer = find(TOKENIZER)
    return tokenizer.parent if tokenizer and any(map(find, WEIGHTS)) else None


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # The client lets its HTTP library's own errors through.
        raise EvappError(
            f"Couldn't download the model {name}: {str(error).partition(chr(10))[0]} "
            "Check the name and the connection, or give a folder with `-o model=FOLDER`."
        ) from error
