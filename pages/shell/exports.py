"""Take a page away: its link, its figures and their numbers, and the Python behind them."""

import html
from functools import partial

import streamlit as st

from pages.shell.state import PageState
from pages.site.markup import single_figure
from sparsecore.io.reports import to_csv
from sparsecore.views.parts import Chart
from sparsecore.views.wording import plain


def _csv(chart: Chart) -> bytes:
    return to_csv(chart.table)


def are_open() -> bool:
    return bool(st.session_state.get("downloads") or st.session_state.get("python"))


def panel(state: PageState) -> None:
    with st.container(key="exports"):
        downloads = st.expander("Link and downloads", key="downloads", on_change="rerun")
        if downloads.open:
            with downloads:
                _downloads(state)
        if state.view.write_script:
            python = st.expander("Show the Python", key="python", on_change="rerun")
            if python.open:
                script = state.view.write_script()
                python.code(script.code)
                for name, content in script.files.items():
                    python.download_button(f"Download {name}, which it reads", content, name, on_click="ignore")


def _downloads(state: PageState) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html('<button class="step" data-copy-link>Copy the link</button>', width="content")
        st.markdown("It holds every setting, the structure and the seed.")
    if state.left_behind:
        st.warning(f"A link cannot carry {plain(' or '.join(dict.fromkeys(state.left_behind)))}.")
    for key in state.drawn:
        chart = state.view.charts[key]
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"save_{key}"):
            buttons = (
                f'<button class="step" data-chart="{html.escape(key)}" data-format="{each}">{each.upper()}</button>'
                for each in ("svg", "png")
            )
            st.html("".join(buttons), width="content")
            st.download_button("CSV", partial(_csv, chart), f"{key}.csv", "text/csv", f"csv_{key}", on_click="ignore")
            page = partial(single_figure, chart)
            st.download_button("HTML", page, f"{key}.html", "text/html", f"html_{key}", on_click="ignore")
            st.markdown(plain(chart.alt))
