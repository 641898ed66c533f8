from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def visit():
    """Run one page's script with a link's parameters, and fail on any exception."""

    def run(page, **parameters):
        app = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=120)
        app.query_params.update(parameters)
        app.run()
        assert not app.exception
        return app

    return run


@pytest.fixture
def finished():
    def check(app, n_charts):
        assert len(app.get("plotly_chart")) == n_charts
        assert not app.error
        assert not any("nan" in caption.value.replace(",", " ").replace(".", " ").split() for caption in app.caption)
        assert not any(table.value.isin(["nan", "inf"]).any(axis=None) for table in app.table)

    return check
