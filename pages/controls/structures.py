"""The chosen group structure. It lives in the session and in the link, so it follows the user between pages."""

from pages.controls import linked
from pages.shell import layout
from pages.shell.surface import st
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import PRESETS, Structure
from sparsecore.io.typed import MAX_VARIABLES
from sparsecore.views.wording import plain

OWN = "Your own"
_CHOSEN, _LAST_OWN = "structure", "own_structure"
_MOST_UNDONE = 50
EDITING_BUTTONS = ("add_group", "set_group", "remove_group", "undo")


def link_parameters(structure: Structure) -> dict[str, str]:
    parameters = {"groups": structure.text}
    if structure.size != Structure.typed(structure.text).size:
        parameters["variables"] = str(structure.size)
    return parameters | ({"columns": str(structure.columns)} if structure.columns else {})


def choose(structure: Structure) -> None:
    if structure != st.session_state.get(_CHOSEN):
        earlier().append(st.session_state.get(_CHOSEN))
        del earlier()[:-_MOST_UNDONE]
    _adopt(structure)


def earlier() -> list[Structure | None]:
    """What Undo goes back through. None stands for each page's own default."""
    return st.session_state.setdefault("earlier_structures", [])


def is_button_pressed() -> bool:
    """A quick second click brings back what the other controls showed before the first, as if they had been changed."""
    return any(st.session_state.get(key) for key in EDITING_BUTTONS)


def undo() -> None:
    if earlier():
        _adopt(earlier().pop())


def _adopt(structure: Structure | None) -> None:
    st.session_state[_CHOSEN] = structure
    _write_link(link_parameters(structure) if structure else {})


def _write_link(parameters: dict[str, str]) -> None:
    for name in {"groups", "variables", "columns"} - set(parameters):
        st.query_params.pop(name, None)
    st.query_params.update(parameters)


def _linked_count(name: str) -> int:
    text = st.query_params.get(name, "0")
    if not (text.isdecimal() and len(text) < 5 and int(text) <= MAX_VARIABLES):
        raise ValueError(f"Its '{name}' must be a whole number up to {MAX_VARIABLES}.")
    return int(text)


def chosen_structure(*, is_carried: bool = True) -> Structure | None:
    """The link's structure, else the one chosen earlier in this visit if that ``is_carried`` here, else None."""
    if is_button_pressed() and st.session_state.get(_CHOSEN):
        _adopt(st.session_state[_CHOSEN])
    elif "groups" in st.query_params:
        try:
            linked = Structure.typed(st.query_params["groups"], _linked_count("variables"), _linked_count("columns"))
            st.session_state[_CHOSEN] = linked
        except ValueError as error:
            st.warning(f"The structure in this link was ignored. {plain(error)}")
            _write_link({})
    elif st.session_state.get(_CHOSEN):
        _adopt(st.session_state[_CHOSEN] if is_carried else None)
    return st.session_state.get(_CHOSEN)


def structure_control(default: Structure, *, editable_here: bool = False) -> Structure:
    structure = chosen_structure() or default
    name = next((name for name, each in PRESETS.items() if each == structure), OWN)
    st.session_state["preset"] = name
    if name == OWN:
        st.session_state[_LAST_OWN] = structure
    options = PRESETS | ({OWN: st.session_state[_LAST_OWN]} if _LAST_OWN in st.session_state else {})
    meaning = None if editable_here else "Type, draw or upload your own under Priors, in Group structures."

    def take_preset() -> None:
        if not is_button_pressed():
            choose(options[st.session_state["preset"]])

    with layout.of_control("preset"):
        st.selectbox("Structure", list(options), key="preset", help=meaning, on_change=take_preset)
    return structure


def fits(card: Card, structure: Structure) -> bool:
    """Whether the prior takes this structure. If not, says why on the spot."""
    try:
        card.build(structure.groups)
    except ValueError as error:
        layout.place("notices").error(f"**{card.title}** is left out. {plain(error)}")
        return False
    return True


def variable_control(label: str, key: str, structure: Structure, start: int) -> int:
    """A variable's position. The key includes the structure, so another structure starts afresh."""
    chosen = linked.selectbox(label, structure.labels, structure.labels[start], key=f"{key}.{structure.code}")
    return structure.labels.index(chosen)
