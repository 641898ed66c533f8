"""Take a page away: its link, its figures and their numbers, and the Python behind them."""

import html
from functools import partial
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

from pages.components.sheet import Sheet
from pages.components.text import plain
from sparsecore.figures.numbers import table_of
from sparsecore.io.reports import to_csv

_SAVING = Path(__file__).parents[2] / "assets" / "saving.js"


def _csv(figure: go.Figure) -> bytes:
    return to_csv(table_of(figure))


def panel(sheet: Sheet) -> None:
    with st.container(key="exports"):
        downloads = st.expander("Link and downloads", key="downloads", on_change="rerun")
        if downloads.open:
            with downloads:
                _downloads(sheet)
        if sheet.script:
            python = st.expander("Show the Python", key="python", on_change="rerun")
            if python.open:
                script = sheet.script()
                python.code(script.code)
                for name, content in script.files.items():
                    python.download_button(f"Download {name}, which it reads", content, name, on_click="ignore")


def _downloads(sheet: Sheet) -> None:
    st.html(f"<script>{_SAVING.read_text('utf-8')}</script>", unsafe_allow_javascript=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html('<button class="step" data-copy-link>Copy the link</button>', width="content")
        st.markdown("It holds every setting, the structure and the seed.")
    if sheet.left_behind:
        st.warning(f"A link cannot carry {plain(' or '.join(dict.fromkeys(sheet.left_behind)))}.")
    for key, (alt, figure) in sheet.figures.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"save_{key}"):
            buttons = (
                f'<button class="step" data-chart="{html.escape(key)}" data-format="{each}">{each.upper()}</button>'
                for each in ("svg", "png")
            )
            st.html("".join(buttons), width="content")
            st.download_button("CSV", partial(_csv, figure), f"{key}.csv", "text/csv", f"csv_{key}", on_click="ignore")
            st.markdown(plain(alt))
