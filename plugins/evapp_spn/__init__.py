"""The Semantic Perceptron Net of Liu and Chua (ACL 2001), as a classifier."""

from evapp.api import Option, Spec, Trait, hookimpl


@hookimpl
def evapp_classifiers() -> list[Spec]:
    options = (
        Option("keywords", 2000, "The most keywords in a label's tree", minimum=1, maximum=5000),
        Option(
            "balance",
            "mild",
            "How much a label's documents count against the rest; the paper has them equal",
            choices=("mild", "equal"),
        ),
        Option(
            "relations",
            "auto",
            "Where related words come from; auto is WordNet for English, else word vectors",
            choices=("auto", "wordnet", "vectors", "none"),
        ),
        Option("thesaurus", "", "A file of more related words, a set on each line", file=True),
        Option("cooccurrence", True, "Group keywords that occur in the same documents"),
        Option("context", True, "Group keywords by the words near them, and gate them on those"),
        Option("expert", True, "Let labels support and oppose each other"),
    )
    return [
        Spec(
            "spn",
            "Semantic Perceptron Net: a readable tree of keywords and contexts for each label",
            "evapp_spn.spn:SemanticPerceptronNet",
            options=options,
            traits=(Trait.DOCUMENTS, Trait.TOPICS, Trait.EXPLAINS),
        )
    ]
