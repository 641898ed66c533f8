import re

import pytest

from tests.links import open_link, sent_charts


@pytest.fixture
def visit():
    """Open a page by its script's name, with a link's parameters. Each must name a control that the page has."""

    def run(page, **parameters):
        app = open_link(f"/{page.replace('_', '-')}", **parameters)
        assert not [each.value for each in app.warning if "could not be used" in each.value]
        return app

    return run


@pytest.fixture
def finished():
    def check(app, n_charts):
        assert len(sent_charts(app)) == n_charts
        assert not app.error
        cells = [table.value.to_csv() for table in app.table]
        assert not re.findall(r"\b(?:nan|inf)\b", " ".join([*(each.value for each in app.caption), *cells]))

    return check
