"""evapp imports this at start-up, so it only describes the components."""

from evapp.api import Option, Spec, hookimpl


@hookimpl
def evapp_rankers() -> list[Spec]:
    return [Spec("coverage", "The share of a query's words", "evapp_example.coverage:Coverage")]


@hookimpl
def evapp_readers() -> list[Spec]:
    return [Spec("srt", "Subtitles", "evapp_example.subtitles:Subtitles", extensions=(".srt",))]


@hookimpl
def evapp_representations() -> list[Spec]:
    size = Option("size", 256, "How many of the commonest words to keep", minimum=1)
    summary = "Which of the commonest words a document has"
    return [Spec("commonest", summary, "evapp_example.commonest:Commonest", options=(size,))]


@hookimpl
def evapp_classifiers() -> list[Spec]:
    cost = Option("cost", 10.0, "How closely to fit the labels", minimum=0.001)
    return [
        Spec("centroid", "The nearest mean", "evapp_example.centroid:Centroid"),
        Spec("logistic", "Logistic regression", "evapp_example.logistic:Logistic", options=(cost,)),
    ]


@hookimpl
def evapp_commands() -> list[Spec]:
    return [
        Spec("rarest", "Name the label with the fewest documents.", "evapp_example.rarest:rarest")
    ]
