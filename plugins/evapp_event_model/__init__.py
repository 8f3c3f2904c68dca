"""The methods of "Modeling Documents with Event Model", Algorithms 8(3), 2015."""

from evapp.api import Option, Spec, Trait, hookimpl

_WORD_LEARNING = (
    Option("word_dimensions", 100, "CBOW: numbers in a word's vector (m)", minimum=2, maximum=1000),
    Option("window", 15, "CBOW: context words on each side (c)", minimum=1, maximum=1000),
    Option("projection", "sum", "CBOW: how context vectors combine", choices=("sum", "mean")),
    Option("word_rate", 0.025, "CBOW: the first learning rate", minimum=1e-5, maximum=0.2),
    Option("word_passes", 0, "CBOW: passes over the text; 0 chooses by its size", minimum=0),
    Option("min_count", 0, "CBOW: uses that a word needs; 0 chooses by the text's size", minimum=0),
)
_WORD_CLASSES = (
    Option(
        "classes", 600, "Word classes (N); a small corpus gets fewer", minimum=2, maximum=10_000
    ),
    Option("words", "cbow", "The representation that learns the words: cbow, wordspace..."),
    *_WORD_LEARNING,
)
_TOPICS = (
    Option("topics", 128, "Topics; a small corpus gets fewer", minimum=2, maximum=2000),
    Option("passes", 0, "Passes over the documents; 0 for the usual number", minimum=0),
)
_ESTIMATE = Option(
    "estimate",
    "variational",
    "How to fit: as LDA was published, or by maximum a posteriori, which often retrieves better",
    choices=("variational", "map"),
)


@hookimpl
def evapp_representations() -> list[Spec]:
    return [
        Spec(
            "cbow",
            "The Event Model's word vectors; a document is the mean of its words",
            "evapp_event_model.cbow:Cbow",
            options=_WORD_LEARNING,
            traits=(Trait.WORDS,),
            requires=("gensim",),
            install_hint=(
                "gensim has no wheel for Python 3.14: install evapp under Python 3.13 or earlier. "
                "Or do without it: `evapp index --using em -o words=wordspace`, and likewise for "
                "wc-lda and wc-rbm."
            ),
        ),
        Spec(
            "em",
            "The Event Model: a document is its count of each class of similar words",
            "evapp_event_model.event_model:EventModel",
            options=(
                Option("floor", 0.1, "The value of the rarest class (a)", minimum=0, maximum=0.99),
                Option("merge", 0, "Merge the classes into this many; 0 leaves them", minimum=0),
                *_WORD_CLASSES,
            ),
            traits=(Trait.WORDS, Trait.TOPICS),
        ),
        Spec(
            "lda",
            "Latent Dirichlet allocation on the commonest words",
            "evapp_event_model.lda:WordLda",
            options=(
                *_TOPICS,
                _ESTIMATE,
                Option("vocabulary", 2000, "How many of the commonest words", minimum=2),
            ),
            traits=(Trait.TOPICS,),
        ),
        Spec(
            "wc-lda",
            "Latent Dirichlet allocation on the Event Model's word classes",
            "evapp_event_model.lda:Lda",
            options=(*_TOPICS, _ESTIMATE, *_WORD_CLASSES),
            traits=(Trait.TOPICS,),
        ),
        Spec(
            "wc-rbm",
            "A restricted Boltzmann machine on the Event Model's word classes",
            "evapp_event_model.rbm:ClassRbm",
            options=(*_TOPICS, *_WORD_CLASSES),
            traits=(Trait.TOPICS,),
        ),
    ]
