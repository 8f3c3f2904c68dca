"""The rankers and rerankers that `search` and `similar` use by default."""

from evapp.api import Option, Spec, hookimpl


@hookimpl
def evapp_rankers() -> list[Spec]:
    representation = Option("representation", "", "Whose vectors; by default, those of --using")
    return [
        Spec("bm25", "BM25 as Lucene defines it", "evapp_rankers.bm25:Bm25"),
        Spec(
            "keywords",
            "BM25 from 0 to 1, favouring words that documents repeat",
            "evapp_rankers.bm25:Keywords",
        ),
        Spec(
            "vectors",
            "The cosine of the query's vector and the document's",
            "evapp_rankers.cosine:Vectors",
            options=(representation,),
        ),
    ]


@hookimpl
def evapp_rerankers() -> list[Spec]:
    return [
        Spec(
            "identifiers",
            "Puts first the documents with an identifier of the query, such as INV-2041",
            "evapp_rankers.boosts:Identifiers",
        ),
        Spec(
            "exact",
            "As identifiers; or else puts first the few documents with all the query's words",
            "evapp_rankers.boosts:Exact",
        ),
        Spec(
            "neighbours",
            "Lifts a hit towards the better hits that it resembles",
            "evapp_rankers.boosts:Neighbours",
        ),
    ]
