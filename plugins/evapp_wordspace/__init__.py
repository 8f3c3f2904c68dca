"""The default representation: word vectors learned from the corpus itself, in seconds."""

from evapp.api import Option, Spec, Trait, hookimpl


@hookimpl
def evapp_representations() -> list[Spec]:
    return [
        Spec(
            "wordspace",
            "Words learned from the documents that they share; the default",
            "evapp_wordspace.wordspace:Wordspace",
            options=(
                Option("dimensions", 128, "The most numbers in a vector", minimum=2, maximum=1024),
                Option(
                    "neighbours",
                    16,
                    "How many similar documents each one is blended with; 0 for none",
                    minimum=0,
                ),
            ),
            traits=(Trait.WORDS, Trait.QUERIES),
        )
    ]
