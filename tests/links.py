"""Open a link in the whole app, frame and all, and read what it shows."""

import json
import re
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

from streamlit.testing.v1 import AppTest

_CONTROLS = ("selectbox", "multiselect", "radio", "toggle", "number_input", "button_group")


def open_link(link, **parameters):
    address = urlsplit(link)
    app = AppTest.from_file(Path(__file__).with_name("whole_app.py"), default_timeout=300)
    app.session_state["route"] = address.path.strip("./")
    for key, values in parse_qs(address.query, keep_blank_values=True).items():
        app.query_params[key] = values if len(values) > 1 else values[0]
    app.query_params.update(parameters)
    app.run()
    assert not app.exception
    return app


def settings_of(app):
    """What the link means: the value of every named control, those that it left at their defaults included."""
    sliders = {key: value for key, (_, value) in app.session_state["page_state"].sliders.items()}
    return sliders | {each.key: each.value for kind in _CONTROLS for each in getattr(app, kind) if each.key}


def move(app, key, value):
    """What letting go of a slider does."""
    app.query_params[key] = str(value)
    assert not app.run().exception
    return app


def sent_charts(app):
    """The description of each chart that the browser is given."""
    components = (each.proto for each in app.get("bidi_component"))
    return [json.loads(each.bytes) for each in components if each.component_name == "chart"]


def view_settings(link):
    """The ``Settings`` that the link's page gives to its view, which is not computed."""
    with patch("pages.shell.showing.show") as show:
        app = open_link(link)
    assert not app.warning
    return show.call_args.args[1]


def drawn(chart):
    return chart.figure.described()


def view_of(app):
    return app.session_state["page_state"].view


def numbers_of(app):
    return view_of(app).numbers


def charts_of(app):
    return list(view_of(app).charts)


def script_of(app):
    return view_of(app).write_script()


def press(app, label):
    next(each for each in app.button if each.label == label).click().run()
    assert not app.exception
    return app


def unglossed(text):
    return re.sub(r'\[([^]]+)\]\(#term "[^"]+"\)', r"\1", text)


def words(app):
    """All the prose on the page."""
    return unglossed(" ".join(each.value for each in [*app.markdown, *app.caption]))
