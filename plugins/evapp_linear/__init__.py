"""Linear classifiers: `blend`, the default, and `linear`, which reads any representation."""

from evapp.api import Option, Spec, Trait, hookimpl


@hookimpl
def evapp_classifiers() -> list[Spec]:
    return [
        Spec(
            "blend",
            "Words, word pairs and meaning, blended by cross-validation; the default",
            "evapp_linear.blend:Blend",
            options=(Option("using", "", "A representation whose vectors join the blend"),),
            traits=(Trait.DOCUMENTS, Trait.EXPLAINS, Trait.NEW_WORDS),
        ),
        Spec(
            "linear",
            "A support vector machine on one representation's vectors",
            "evapp_linear.linear:Linear",
            options=(
                Option(
                    "cost",
                    0.0,
                    "How closely to fit the labels (an SVM's C); 0 chooses by cross-validation",
                    minimum=0,
                    maximum=1e6,
                ),
            ),
        ),
    ]
