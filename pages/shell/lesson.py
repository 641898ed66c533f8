"""A lesson's step above the real page: the question first, and the result once the student has predicted it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from pages.shell import links
from pages.shell.pins import present_query
from pages.shell.replay import OpenedLink
from pages.shell.showing import PageHost
from pages.shell.state import PageState
from pages.shell.streamlit_names import resolved
from sparsecore.io.lessons import Facts, Lesson, Step, read_lessons
from sparsecore.io.reading import Reading
from sparsecore.views.course import LIVE_ROUTES
from sparsecore.views.parts import View
from sparsecore.views.wording import plain

BUILT_IN = Path(__file__).parents[2] / "assets" / "lessons"
_SIDEBAR = ":--sidebar-content"


@st.cache_resource(ttl=5, show_spinner=False)
def lessons() -> tuple[dict[str, Lesson], tuple[str, ...]]:
    """Every lesson, and what is wrong with the lecturer's own. Their files are read again as they are edited."""
    found, folder = read_lessons(BUILT_IN, LIVE_ROUTES).content, os.environ.get("SPARSECORE_LESSONS")
    try:
        own = read_lessons(Path(folder), LIVE_ROUTES) if folder else Reading[dict[str, Lesson]]({})
    except ValueError as error:
        return found, (str(error),)
    return found | own.content, own.doubts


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


def _at_its_settings(step: Step, shown: View) -> Facts:
    """The page's numbers with the controls as the step sets them, which is what its words describe."""
    present = [each for each in parse_qsl(present_query(), True) if each[0] not in ("lesson", "step", "present")]
    kept = st.session_state.setdefault("step_numbers", {})
    if set(present) == set(step.settings):
        kept[step.route, step.settings] = shown.numbers
    elif (step.route, step.settings) not in kept:
        page = OpenedLink.of(step.route, urlencode(step.settings), PageHost(st.empty()))
        kept[step.route, step.settings] = page.view().numbers or shown.numbers
    return kept[step.route, step.settings]


def tell(bookmark: Bookmark, prediction: str, state: PageState) -> None:
    step, view = bookmark.step, state.view
    facts, stated = _at_its_settings(step, view), f"{step.question} **{step.answer}**"
    if lacking := step.lacking(facts):
        st.warning(f"The step's answer: {stated}. It rests on {plain(', '.join(lacking))}, which this view lacks.")
    elif step.holds(step.answer, facts) is False:
        st.warning(f"The step's answer: {stated}. The page's numbers say that it does not hold.")
    else:
        verdict = "as you predicted" if prediction == step.answer else f"where you predicted “{prediction}”"
        told = f"{stated}, {verdict}. {step.explained(facts)}"
        if step.lacking(view.numbers) or step.holds(step.answer, view.numbers) is False:
            told += " *That is for the step's settings. With yours the answer does not hold; Reset restores them.*"
        elif step.explained(view.numbers) != step.explained(facts):
            told += " *Those numbers are for the step's settings, which Reset restores.*"
        (st.success if prediction == step.answer else st.info)(told)
    drawn = [*view.charts, *view.tables]
    if unknown := [name for name in step.charts if name not in drawn]:
        st.warning(plain(f"The step asks for the chart {', '.join(unknown)}, but this view has {', '.join(drawn)}."))
    if slips := step.slips():
        st.warning(plain(f"The step has {slips[0]}, which is not filled in; see Lessons."))


def _classes(keys: Iterable[str]) -> list[str]:
    return [".st-key-" + re.sub(r"[^\w-]", "-", each, flags=re.ASCII) for each in keys]


def _hide_all_but(within: str, kept: list[str]) -> str:
    """Whatever holds one of ``kept`` stays, as does what is inside it, and the caption that follows it."""
    one, box = f":is({', '.join(kept)})", ":is(:--element, :--wrapper)"
    caption = f":is({one}, :has({one})) + :--element:has(:--caption)"
    return f"{within} {box}:not({one}, {one} *, :has({one}), {caption}, :has(:--alert)) {{ display: none; }}"


def style(bookmark: Bookmark, presenting: bool) -> str:
    """A step shows the charts that it speaks of, and a presenter sees only the controls that it needs."""
    step, rules = bookmark.step, ".st-key-page :--element:has(h1) { display: none; }"
    if step.charts:
        # Until a slow chart is there, the page's progress shows.
        rules += _hide_all_but(f".st-key-page:has({_classes(step.charts)[0]})", _classes([*step.charts, *step.show]))
    if presenting:
        rules += _hide_all_but(_SIDEBAR, _classes(["toolbar", *step.show]))
    return resolved(rules)
