"""Kernel ridge regression, which refits in a moment: the labelling queue's default classifier."""

from evapp.api import Option, Spec, Trait, hookimpl


@hookimpl
def evapp_classifiers() -> list[Spec]:
    using = "A representation for meaning: a pretrained one joins the default, others replace it"
    return [
        Spec(
            "ridge",
            "Shared words and meaning, from up to 3,000 labels; quick to refit, so `next` uses it",
            "evapp_ridge.ridge:KernelRidge",
            options=(Option("using", "", using),),
            traits=(Trait.DOCUMENTS, Trait.EXPLAINS),
        )
    ]
