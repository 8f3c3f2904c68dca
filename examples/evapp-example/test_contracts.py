from evapp.testing import check_classifier, check_command, check_representation


def test_commonest():
    check_representation("commonest", {"size": 100})


def test_logistic():
    check_classifier("logistic")


def test_rarest():
    check_command("rarest")
