"""Open a link in the whole app, frame and all, and read what it shows."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from streamlit.testing.v1 import AppTest

_CONTROLS = ("slider", "select_slider", "selectbox", "multiselect", "radio", "toggle", "number_input", "button_group")


def open_link(link):
    address = urlsplit(link)
    app = AppTest.from_file(Path(__file__).with_name("whole_app.py"), default_timeout=120)
    app.session_state["route"] = address.path.strip("./")
    for key, values in parse_qs(address.query, keep_blank_values=True).items():
        app.query_params[key] = values if len(values) > 1 else values[0]
    app.run()
    assert not app.exception
    return app


def settings_of(app):
    """What the link means: the value of every named control, those that it left at their defaults included."""
    return {each.key: each.value for kind in _CONTROLS for each in getattr(app, kind) if each.key}


def numbers_of(app):
    return app.session_state["sheet"].facts


def charts_of(app):
    return list(app.session_state["sheet"].figures)


def script_of(app):
    return app.session_state["sheet"].script()
