"""Asks chardet which encoding some bytes are in."""

from __future__ import annotations

import re

from evapp.api import EvappError

# Below this, the detector's answer is a blind guess: too risky for more than a few bytes.
_LEAST_CONFIDENCE = 0.01
_FEW_BYTES = 10
# The head of a page, as far as its declared encoding; or the two ends of a long run of ASCII.
_TELLING = re.compile(
    rb"(?s)(\A.{0,4096}(?i:charset|encoding)\s*=[ -~\s]{0,80})[ -~\s]*"
    rb"|(?<![ -~\s])([ -~\s]{40})[ -~\s]+([ -~\s]{40})"
)


def detect_encoding(data: bytes) -> str:
    import chardet

    sample = _sample(data)
    candidates = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample),
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=["johab"],
        prefer_superset=True,
    )
    found = max(candidates, key=lambda each: each["confidence"] + _prior(each["encoding"], sample))
    blind = found["confidence"] < _LEAST_CONFIDENCE and not_ascii(sample) > _FEW_BYTES
    if not found["encoding"] or blind:
        raise EvappError(
            "It isn't text, or has broken bytes. "
            "If it is text, name its encoding, as in --encoding utf-8 or --encoding gb18030."
        )
    return found["encoding"]


def _sample(data: bytes) -> bytes:
    """What chardet is shown. It weighs only 16 KB, and one broken byte rules an encoding out."""
    sample = _TELLING.sub(rb"\1\2\3", data)
    # Few bytes are UTF-8 by chance. Most pairs are GB18030, which also spans Big5.
    for encoding, bytes_per_stray in ("utf-8", 6), ("gb18030", 20):
        strays = sample.decode(encoding, errors="replace").count("\ufffd")
        # Three bytes' grace lets a single é outweigh a single stray. UTF-16 has NULs.
        if strays * bytes_per_stray <= not_ascii(sample) + 3 and b"\0" not in sample:
            return sample.decode(encoding, errors="ignore").encode(encoding)
    return sample


def _prior(encoding: str | None, sample: bytes) -> float:
    """A lone ï or ½ fits several code pages about as well, and then the commonest should win."""
    if encoding == "Windows-1252":
        kinds = sum(byte in sample for byte in range(128, 256))
        return 0.03 / max(kinds, 1) ** 2
    return -0.02 if str(encoding).lower().startswith("iso") else 0


def not_ascii(data: bytes) -> int:
    return len(data) - len(data.decode("ascii", errors="ignore"))
