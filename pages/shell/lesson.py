"""A lesson's step above the real page: the question first, and the result once the student has predicted it."""

import os
from dataclasses import dataclass
from pathlib import Path
from string import ascii_letters
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from pages.shell import layout, links
from pages.shell.pins import present_query
from pages.shell.replay import OpenedLink
from pages.shell.showing import PageHost
from pages.shell.state import PageState
from sparsecore.io.lessons import NOT_SETTINGS, Facts, Lesson, Step, read_lessons
from sparsecore.io.reading import Reading
from sparsecore.views.course import LIVE_ROUTES
from sparsecore.views.parts import View
from sparsecore.views.wording import plain, with_plain_dollars

BUILT_IN = Path(__file__).parents[2] / "assets" / "lessons"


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
    answers: str = ""  # a letter for each step's prediction so far, or a dash, so that the link remembers them

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    def link(self, number: int, presenting: bool) -> str:
        if not 1 <= number <= len(self.lesson.steps):
            return links.address("lessons", [], presenting)
        step = self.lesson.steps[number - 1]
        place = [("lesson", self.key), ("step", number), *([("answers", self.answers)] if self.answers else [])]
        return links.address(step.route, [*step.settings, *place], presenting)

    @property
    def prediction(self) -> str | None:
        return dict(zip(ascii_letters, self.step.choices, strict=False)).get(
            self.answers[self.number - 1 : self.number]
        )

    def predict(self, letter: str) -> None:
        before, after = self.answers.ljust(self.number, "-")[: self.number - 1], self.answers[self.number :]
        st.query_params["answers"] = before + letter + after


def bookmark_in(route: str) -> Bookmark | None:
    if (key := st.query_params.get("lesson")) is None:
        return None
    found, _ = lessons()
    lesson, number = found.get(key), st.query_params.get("step", "1")
    if lesson and number in [str(at) for at, step in enumerate(lesson.steps, 1) if step.route == route]:
        return Bookmark(key, lesson, int(number), st.query_params.get("answers", "")[: len(lesson.steps)])
    st.warning("This link names a lesson step that is not on this page, so the page opens by itself.")
    return None


def _own_settings() -> list[tuple[str, str]]:
    return [each for each in parse_qsl(present_query(), True) if each[0] not in NOT_SETTINGS]


def ask(bookmark: Bookmark, presenting: bool) -> str | None:
    step, n_steps, prediction = bookmark.step, len(bookmark.lesson.steps), bookmark.prediction
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        st.title(f"{plain(bookmark.lesson.title)} · {bookmark.number} of {n_steps}", anchor=False)
        whole = links.button("Whole page", links.address(step.route, _own_settings(), presenting))
        back = links.button("← Back", bookmark.link(bookmark.number - 1, presenting))
        label, look = "Finish" if bookmark.number == n_steps else "Next →", "step primary" if prediction else "step"
        onwards = links.button(label, bookmark.link(bookmark.number + 1, presenting), look)
        st.html((whole if prediction else "") + back + onwards, width="content")
    with st.container(key="lesson_text"):
        text = step.text if prediction else f"{step.text}\n\n**Predict: {step.question}**"
        st.markdown(layout.marked(with_plain_dollars(text)))
        if not prediction:
            for letter, choice in zip(ascii_letters, step.choices, strict=False):
                st.button(with_plain_dollars(choice), on_click=bookmark.predict, args=(letter,))
            st.caption("The result stays hidden until you choose.")
    return prediction


def _at_its_settings(step: Step, shown: View) -> Facts:
    """The page's numbers with the controls as the step sets them, which is what its words describe."""
    kept = st.session_state.setdefault("step_numbers", {})
    if set(_own_settings()) == set(step.settings):
        kept[step.route, step.settings] = shown.numbers
    elif (step.route, step.settings) not in kept:
        page = OpenedLink.of(step.route, urlencode(step.settings), PageHost())
        kept[step.route, step.settings] = page.view().numbers or shown.numbers
    return kept[step.route, step.settings]


def tell(bookmark: Bookmark, prediction: str, state: PageState) -> None:
    step, view = bookmark.step, state.view
    facts, stated = _at_its_settings(step, view), with_plain_dollars(f"{step.question} **{step.answer}**")
    if lacking := step.lacking(facts):
        st.warning(f"The step's answer: {stated}. It rests on {plain(', '.join(lacking))}, which this view lacks.")
    elif step.holds(step.answer, facts) is False:
        st.warning(f"The step's answer: {stated}. The page's numbers say that it does not hold.")
    else:
        verdict = "as you predicted" if prediction == step.answer else f"where you predicted “{prediction}”"
        told = f"{stated}, {verdict}. {step.explained(facts)}"
        (st.success if prediction == step.answer else st.info)(layout.marked(with_plain_dollars(told)))
        if step.lacking(view.numbers) or step.explained(view.numbers) != step.explained(facts):
            yours = f" **With yours:** {state.answer}" if state.answer else ""
            st.caption(f"Those numbers are for the step's settings, which Reset restores.{yours}")
    drawn = [*view.charts, *view.tables]
    if unknown := [name for name in step.charts if name not in drawn]:
        st.warning(plain(f"The step asks for the chart {', '.join(unknown)}, but this view has {', '.join(drawn)}."))
    if slips := step.slips():
        st.warning(plain(f"The step has {slips[0]}, which is not filled in; see Lessons."))


def style(bookmark: Bookmark, presenting: bool) -> str:
    """A step shows the charts that it speaks of, and a presenter sees only the controls that it needs."""
    hidden = ["page_below", "page_switch", "page_reading"] if bookmark.step.charts else []
    hidden += ["page_controls", "page_more"] if presenting else []
    return "".join(f".st-key-{each} {{ display: none; }}" for each in hidden)
