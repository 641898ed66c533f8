"""Place the charts and sliders of ``assets/live`` on a page."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from pages.shell.streamlit_names import resolved

_LIVE = Path(__file__).parents[2] / "assets" / "live"
# A page's address ends in its route, so this finds the script under any base path.
_LOADER = 'export default part => {{\nimport(new URL("live/app.js", location.href)).then(live => live.{}(part)); }}\n'


@cache
def joined(*names: str) -> str:
    """The text of these files of the folder, in order."""
    return resolved("\n".join((_LIVE / name).read_text("utf-8") for name in names))


def mount(name: str, key: str, data: Any, **options: Any) -> None:
    """``name`` is a function of ``app.js``."""
    st.components.v2.component(name, js=_LOADER.format(name), isolate_styles=False)(key=key, data=data, **options)
