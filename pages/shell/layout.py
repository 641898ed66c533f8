"""The places on a page: its question and answer, its main picture, its controls, and all that comes below.

``assets/style.css`` arranges them. The controls stand beside the picture, or on a phone directly under it.
"""

from contextlib import nullcontext
from typing import Any

from pages.shell.state import PageState, page_state
from pages.shell.surface import st
from pages.shell.terms import glossed


def lay_out(state: PageState, *, has_controls: bool) -> None:
    def places(*names: str) -> None:
        state.places |= {name: st.container(key=f"page_{name}") for name in names}

    with st.container(key="page_grid" if has_controls else "page_column"):
        with st.container(key="page_head"):
            places("question", "answer", "notices", "switch")
        places("picture", "reading")
        with st.container(key="page_side"):
            places("step", "beside", "controls", "more", "idle")
        places("below")
    with st.container(key="page_status"):
        state.places["status"] = st.empty()


def place(name: str) -> Any:
    """While a link is only being read, there are no places, and nothing is drawn."""
    return page_state().places[name] if page_state().places else st.container()


def controls() -> Any:
    """For the few controls that matter."""
    return place("controls")


def more() -> Any:
    """For the other controls, which stay folded until they are wanted."""
    places = page_state().places
    if places and "folded" not in places:
        places["folded"] = places["more"].expander("More settings")
    return place("folded")


def idle_unless(has_effect: object) -> Any:
    """A control that does nothing at present is not shown, but keeps its value."""
    return nullcontext() if has_effect else place("idle")


def of_control(key: str) -> Any:
    """A control that a lesson's step speaks of comes first, wherever its page has it."""
    step = page_state().step
    return place("step") if step and key in step.show else nullcontext()


def ask(question: str) -> None:
    if not page_state().step:
        place("question").title(question, anchor=False)


def marked(text: str) -> str:
    state = page_state()
    return glossed(text, state.terms, has_users_names=bool(state.left_behind))


def answer(text: str) -> None:
    """In a lesson, the step says what to see."""
    state = page_state()
    state.answer = f"{state.answer} {text}".strip()
    if not state.step:
        place("answer").markdown(marked(text))


def lead_with(*keys: str, beside: tuple[str, ...] = (), abreast: bool = False) -> None:
    """Name the main pictures, and the small ones that stand with the controls. A lesson's step may name others."""
    state = page_state()
    if state.step and state.step.charts:
        keys = tuple(each for each in state.step.charts if each not in beside) or state.step.charts
        abreast = False
    row = place("picture").container(key="page_abreast" if abreast else "page_stacked")
    state.main, state.is_abreast = keys, abreast
    state.homes = {key: row.container(key=f"main_{key}") for key in keys}
    state.homes |= {key: place("beside").container(key=f"beside_{key}") for key in beside if key not in keys}
