"""Ways to choose which documents a person labels next."""

from evapp.api import Spec, Trait, hookimpl


@hookimpl
def evapp_strategies() -> list[Spec]:
    return [
        Spec(
            "informative",
            "A varied batch that clears up the most doubt about the rest; the default",
            "evapp_strategies.informative:Informative",
        ),
        Spec(
            "likeliest",
            "Those likeliest to have the label sought, or any label; the default with --find",
            "evapp_strategies.simple:Likeliest",
            traits=(Trait.SHORTLIST,),
        ),
        Spec(
            "cover",
            "Those most typical of what no labelled document is like",
            "evapp_strategies.informative:Cover",
        ),
        Spec(
            "margin",
            "Those nearest to the line between two labels",
            "evapp_strategies.simple:Margin",
        ),
        Spec("random", "Any, by chance: the baseline", "evapp_strategies.simple:Random"),
    ]
