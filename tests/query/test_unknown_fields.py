import pytest


@pytest.mark.parametrize("command", [["search"], ["count", "--where"], ["export", "--where"]])
def test_a_filter_on_no_field_is_pointed_out(tickets, run, command):
    told = run(*command, "refund opened>=2026-03").stderr
    assert "no field 'opened'" in told
    assert "created" in told


def test_fields_links_and_quoted_text_are_not(tickets):
    assert tickets.unknown_fields('created>=2026 is:none https://example.org "error:disk"') == []
