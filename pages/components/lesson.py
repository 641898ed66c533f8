"""A lesson's step above the real page: the question first, and the result once the student has predicted it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from pages.components import links
from pages.components.text import plain
from sparsecore.experiments.course import LIVE_ROUTES
from sparsecore.io.lessons import Facts, Lesson, Step, read_lessons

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
class Place:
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


def place_in(route: str) -> Place | None:
    if (key := st.query_params.get("lesson")) is None:
        return None
    lesson, number = lessons()[0].get(key), st.query_params.get("step", "1")
    if lesson and number in [str(at) for at, step in enumerate(lesson.steps, 1) if step.route == route]:
        return Place(key, lesson, int(number))
    st.warning("This link names a lesson step that is not on this page, so the page opens by itself.")
    return None


def ask(place: Place, presenting: bool) -> str | None:
    step, key = place.step, f"prediction.{place.key}.{place.number}"
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        st.subheader(f"{plain(place.lesson.title)} · {place.number} of {len(place.lesson.steps)}", anchor=False)
        is_last, has_answered = place.number == len(place.lesson.steps), key in st.session_state
        back = links.button("← Back", place.link(place.number - 1, presenting))
        onwards = "Finish" if is_last else "Next →"
        st.html(
            back + links.button(onwards, place.link(place.number + 1, presenting), primary=has_answered),
            width="content",
        )
    with st.container():
        if not has_answered:
            st.markdown(step.text)
            st.markdown(f"**Predict: {step.question}**")
            for choice in step.choices:
                st.button(choice, on_click=st.session_state.update, args=({key: choice},))
            st.caption("The result stays hidden until you choose.")
    return st.session_state.get(key)


def tell(place: Place, prediction: str, facts: Facts) -> None:
    step = place.step
    verdict = "as you predicted" if prediction == step.answer else f"where you predicted “{prediction}”"
    text = f"{step.question} **{step.answer}**, {verdict}. {step.explained(facts)}"
    if step.choices[step.answer] and not step.holds(step.answer, facts):
        st.warning(
            f"{text}\n\nWith the controls as they are now, that answer does not hold. Reset brings the step back."
        )
    else:
        (st.success if prediction == step.answer else st.info)(text)


def style(place: Place, presenting: bool) -> str:
    """The lesson's words stand in for the page's. A presenter sees only the controls that the step needs."""
    rules = ".st-key-page .stElementContainer:has(h1), .st-key-story { display: none; }"
    if presenting:
        rules += ".st-key-page > :has(> .stMarkdown):not(:has([data-testid=stCaptionContainer])) { display: none; }"
        names = (re.sub(r"[^\w-]", "-", each, flags=re.ASCII) for each in place.step.show)
        needed = ", ".join([".st-key-toolbar", *(f".st-key-{name}{end}" for name in names for end in ("", "-widget"))])
        boxes = f"{_SIDEBAR} :is(.stElementContainer, [data-testid=stLayoutWrapper])"
        rules += f"{boxes}:not({needed}, .st-key-toolbar *, :has({needed})) {{ display: none; }}"
    return rules
