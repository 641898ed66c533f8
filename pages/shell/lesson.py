"""A lesson's step above the real page: the question first, and the result once the student has predicted it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from pages.shell import links
from sparsecore.io.lessons import Facts, Lesson, Step, read_lessons
from sparsecore.views.course import LIVE_ROUTES
from sparsecore.views.wording import plain

BUILT_IN = Path(__file__).parents[2] / "assets" / "lessons"
_SIDEBAR = "[data-testid=stSidebarUserContent]"


@st.cache_resource(ttl=5, show_spinner=False)
def lessons() -> tuple[dict[str, Lesson], str | None]:
    """Every lesson, and what is wrong with the lecturer's own. Their files are read again as they are edited."""
    found, folder = read_lessons(BUILT_IN, LIVE_ROUTES), os.environ.get("SPARSECORE_LESSONS")
    try:
        return found | (read_lessons(Path(folder), LIVE_ROUTES) if folder else {}), None
    except ValueError as error:
        return found, str(error)


@dataclass(frozen=True)
class Bookmark:
    """One step of one lesson. Steps are numbered from 1."""

    key: str
    lesson: Lesson
    number: int

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    def link(self, number: int, presenting: bool) -> str:
        if not 1 <= number <= len(self.lesson.steps):
            return links.address("lessons", [], presenting)
        step = self.lesson.steps[number - 1]
        return links.address(step.route, [*step.settings, ("lesson", self.key), ("step", number)], presenting)


def bookmark_in(route: str) -> Bookmark | None:
    if (key := st.query_params.get("lesson")) is None:
        return None
    found, _ = lessons()
    lesson, number = found.get(key), st.query_params.get("step", "1")
    if lesson and number in [str(at) for at, step in enumerate(lesson.steps, 1) if step.route == route]:
        return Bookmark(key, lesson, int(number))
    st.warning("This link names a lesson step that is not on this page, so the page opens by itself.")
    return None


def ask(bookmark: Bookmark, presenting: bool) -> str | None:
    step, n_steps, key = bookmark.step, len(bookmark.lesson.steps), f"prediction.{bookmark.key}.{bookmark.number}"
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        st.subheader(f"{plain(bookmark.lesson.title)} · {bookmark.number} of {n_steps}", anchor=False)
        is_last, has_answered = bookmark.number == n_steps, key in st.session_state
        buttons = links.button("Whole page", links.address(step.route, step.settings)) if has_answered else ""
        buttons += links.button("← Back", bookmark.link(bookmark.number - 1, presenting))
        onwards = bookmark.link(bookmark.number + 1, presenting)
        buttons += links.button("Finish" if is_last else "Next →", onwards, primary=has_answered)
        st.html(buttons, width="content")
    with st.container():
        st.markdown(step.text if has_answered else f"{step.text}\n\n**Predict: {step.question}**")
        if not has_answered:
            for choice in step.choices:
                st.button(choice, on_click=st.session_state.update, args=({key: choice},))
            st.caption("The result stays hidden until you choose.")
    return st.session_state.get(key)


def tell(bookmark: Bookmark, prediction: str, facts: Facts) -> None:
    step = bookmark.step
    verdict = "as you predicted" if prediction == step.answer else f"where you predicted “{prediction}”"
    stated = f"{step.question} **{step.answer}**"
    if lacking := step.lacking(facts):
        st.warning(f"The step's answer: {stated}. It rests on {plain(', '.join(lacking))}, which this view lacks.")
    elif step.holds(step.answer, facts) is False:
        undone = "With the controls as they are now, it does not hold; Reset restores them."
        st.warning(f"The step's answer: {stated}. {undone}")
    else:
        (st.success if prediction == step.answer else st.info)(f"{stated}, {verdict}. {step.explained(facts)}")


def _classes(keys: Iterable[str]) -> list[str]:
    """Lessons may name a chart's swept form, which is now the chart itself."""
    return [".st-key-" + re.sub(r"[^\w-]", "-", each.removesuffix("_sweep"), flags=re.ASCII) for each in keys]


def _hide_all_but(within: str, kept: list[str]) -> str:
    """Whatever holds one of ``kept`` stays, as does what is inside it, and the caption that follows it."""
    one, box = f":is({', '.join(kept)})", ":is(.stElementContainer, [data-testid=stLayoutWrapper])"
    caption = f":is({one}, :has({one})) + .stElementContainer:has([data-testid=stCaptionContainer])"
    return f"{within} {box}:not({one}, {one} *, :has({one}), {caption}, :has(.stAlert)) {{ display: none; }}"


def style(bookmark: Bookmark, presenting: bool) -> str:
    """A step shows the charts that it speaks of, and a presenter sees only the controls that it needs."""
    step, rules = bookmark.step, ".st-key-page .stElementContainer:has(h1) { display: none; }"
    if step.charts:
        # Until a slow chart is there, the page's progress shows.
        rules += _hide_all_but(f".st-key-page:has({_classes(step.charts)[0]})", _classes([*step.charts, *step.show]))
    if presenting:
        rules += _hide_all_but(_SIDEBAR, _classes(["toolbar", *step.show]))
    return rules
