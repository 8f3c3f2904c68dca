import pytest
from click.testing import CliRunner

from evapp.cli.main import cli

YELLOW, BOLD = "\x1b[33m", "\x1b[1m"


@pytest.mark.parametrize("no_color", ["", "1"])
def test_no_color_leaves_matches_only_bold(tickets, no_color):
    words = ["--db", str(tickets.path), "search", "parcel"]
    shown = CliRunner().invoke(cli, words, color=True, env={"NO_COLOR": no_color}).stdout
    assert f"{BOLD}parcel" in shown
    assert (YELLOW in shown) == (not no_color)
