"""TF-IDF, the baseline that other representations must beat."""

from evapp.api import Option, Spec, Trait, hookimpl


@hookimpl
def evapp_representations() -> list[Spec]:
    return [
        Spec(
            "tfidf",
            "One dimension for each word, weighted by its rarity",
            "evapp_tfidf.tfidf:Tfidf",
            options=(
                Option("sublinear", True, "Use 1 + log(count) in place of the count"),
                Option("stop_words", False, "Keep stop words"),
            ),
            traits=(Trait.SPARSE,),
        )
    ]
