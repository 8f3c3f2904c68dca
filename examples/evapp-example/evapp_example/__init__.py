"""evapp imports this at start-up, so it only describes the components."""

from evapp.api import Option, Spec, hookimpl


@hookimpl
def evapp_representations() -> list[Spec]:
    size = Option("size", 256, "How many of the commonest words to keep", minimum=1)
    summary = "Which of the commonest words a document has"
    return [Spec("commonest", summary, "evapp_example.commonest:Commonest", options=(size,))]


@hookimpl
def evapp_classifiers() -> list[Spec]:
    cost = Option("cost", 10.0, "How closely to fit the labels", minimum=0.001)
    summary = "Logistic regression"
    return [Spec("logistic", summary, "evapp_example.logistic:Logistic", options=(cost,))]


@hookimpl
def evapp_commands() -> list[Spec]:
    return [
        Spec("rarest", "Name the label with the fewest documents.", "evapp_example.rarest:rarest")
    ]
