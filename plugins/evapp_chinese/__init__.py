"""Chinese word segmentation."""

from evapp.api import Option, Spec, hookimpl


@hookimpl
def evapp_tokenizers() -> list[Spec]:
    dictionary = Option(
        "dictionary",
        "",
        "Words to keep whole: one a line, each with an optional frequency and tag",
        file=True,
    )
    return [
        Spec("rjieba", "Chinese, by jieba's fast Rust port", "evapp_chinese.segmenters:Rjieba"),
        Spec(
            "jieba",
            "Chinese, with your own dictionary",
            "evapp_chinese.segmenters:Jieba",
            options=(dictionary,),
        ),
    ]
