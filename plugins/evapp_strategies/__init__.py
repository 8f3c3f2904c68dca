"""Ways to choose which documents a person labels next."""

from evapp.api import Spec, Trait, hookimpl


@hookimpl
def evapp_strategies() -> list[Spec]:
    return [
        Spec(
            "informative",
            "A varied batch that clears up the most doubt about the rest; the default",
            "evapp_strategies.queriers:Informative",
        ),
        Spec(
            "likeliest",
            "Those likeliest to have the label sought, or any label; the default with --find",
            "evapp_strategies.queriers:Likeliest",
            traits=(Trait.SHORTLIST,),
        ),
        Spec(
            "cover",
            "Those most typical of what no labelled document is like",
            "evapp_strategies.queriers:Cover",
        ),
        Spec(
            "margin",
            "Those nearest to the line between two labels",
            "evapp_strategies.queriers:Margin",
        ),
        Spec("random", "Any, by chance: the baseline", "evapp_strategies.queriers:Random"),
    ]
