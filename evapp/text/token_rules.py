"""Which words a piece of folded text, without spaces, stands for; and which are stop words."""

from __future__ import annotations

import re
import unicodedata

from evapp.text.folding import INVISIBLE

LONGEST_WORD = 64  # a SHA-256 in hex; beyond it, base64 and the like only bloat the vocabulary

_LETTER = r"[^+#'\s]"
_SIGNED = rf"[a-z]+\+\+(?![a-z+])|[a-z]#(?!{_LETTER}|#)"
_ENGLISH_WORD = re.compile(rf"{_SIGNED}|{_LETTER}+(?:'{_LETTER}+)*")
# Elsewhere an apostrophe joins two words: l'avion, dell'arte.
_WORD = re.compile(rf"{_SIGNED}|{_LETTER}+")
# Thai, Lao, Burmese, Khmer and kana have no spaces and no segmenter here.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"
_BY_SCRIPT = re.compile(f"([{_UNSPACED}]+)|([^{_UNSPACED}]+)")
_VISIBLE = dict.fromkeys(map(ord, INVISIBLE + "\u0307"))  # the dot is left by folding İ
_ENGLISH = """
a an the this that these those some any each every either neither both all another other such
i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves
what which who whom whose when where why how whether
am is are was were be been being have has had having do does did doing
can cannot could may might must shall should will would
and or but nor if then else than so as because while although though unless until since
of at by for with without about against between among into onto through during before after
above below to from up down in out on off over under upon within via per
again also just only very too quite rather even ever still yet however therefore thus
here there now once more most much many few own same no not
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd
she'll it's it'll they're they've they'd they'll that's there's here's what's who's let's
isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't
can't couldn't won't wouldn't shouldn't mustn't
"""

_CHINESE = """
的 地 得 之 了 着 过 所 吗 呢 吧 啊 呀 嘛 么 是 有 在 为 被 把 将 给 让 使 对 向 从 由 于 以 到
和 与 及 或 而 且 并 但 则 即 也 都 就 还 又 再 才 很 更 最 已 不 没 没有 会 能 要 可 可以 等
我 你 您 他 她 它 我们 你们 他们 她们 它们 自己 其 此 该 这 那 各 每 某 个 些 一 上 下 中
这个 那个 这些 那些 这样 那样 这种 那种 这里 那里 一个 一些 一种 其中 其他 什么 怎么 怎样 如何
因为 所以 因此 由于 但是 然而 虽然 如果 而且 并且 或者 以及 还是 就是 不是 只是 不仅 已经
对于 关于 为了 通过 之后 之前 之间 以后 同时
"""


def words_in(piece: str, language: str) -> list[str]:
    # The usual cases first: a plain word, and one that the Chinese segmenter has cut out.
    if piece.isalnum() and (piece.isascii() or "\u4e00" <= piece < "\ua000"):
        return [piece[:LONGEST_WORD]]
    pattern = _ENGLISH_WORD if language == "english" else _WORD
    if piece.isascii():
        return [word[:LONGEST_WORD] for word in pattern.findall(piece)]
    piece = unicodedata.normalize("NFKC", piece).casefold().translate(_VISIBLE)
    words: list[str] = []
    for unspaced, spaced in _BY_SCRIPT.findall(piece):
        words += _pairs(unspaced) if unspaced else pattern.findall(spaced)
    return [word[:LONGEST_WORD] for word in words]


def _pairs(run: str) -> list[str]:
    """Overlapping pairs of characters, so that a word is found inside a run."""
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]


def stop_words(language: str) -> frozenset[str]:
    """English words count only in English: German "was" and Spanish "me" are other words."""
    return frozenset((_CHINESE + (_ENGLISH if language == "english" else "")).split())
