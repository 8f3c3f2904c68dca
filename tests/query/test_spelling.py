import pytest


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("late refnud", "late refund"),
        ('-"pasword reset" OR Curier', '-"password reset" OR courier'),
        ("efund", "refund"),
        ("chanel:email", "channel:email"),
        ("label:biling", "label:billing"),
        ("label:product", 'label:"product question"'),
        ("is:unlabeld", "is:unlabelled"),
        ("late refunded", None),
        ("refun*", None),
        ("INV-2042", None),
        ("xqzjkw", None),
        ("label:Billing is:unlabeled", None),
    ],
)
def test_suggestions(tickets, query, expected):
    assert tickets.suggest(query) == expected


def test_the_commonest_near_word_that_is_still_held(holding, project):
    holding("cart", "card", "card", "other", "other", "other")
    assert project.suggest("carx") == "card"
    project.remove(["1", "2"])
    assert project.suggest("carx") == project.suggest("card") == "cart"
