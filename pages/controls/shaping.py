"""The handles on a prior's curve. While they are in use, they set its hyperparameters in place of the sliders."""

from dataclasses import replace

from pages.controls import linked, sliders
from pages.shell import layout
from pages.shell.showing import page_host
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.shaping import OBSERVED, Shape, Shaped
from sparsecore.views.sliders import Grip


def is_wanted() -> bool:
    meaning = "Say what should become of a small, a middling and a large observation. The settings follow."
    return linked.toggle("Shape the curve by hand", key="handles", help=meaning)


def _keep(found: ChosenPrior, prefix: str) -> None:
    for name, value in found.values.items():
        if prefix + name in page_state().sliders:
            sliders.put(page_state().sliders[prefix + name][0], value)
    sliders.forget(lambda key: key.startswith("estimate"))
    linked.put("handles", False)


def shaped(shape: Shape, prefix: str = "") -> Shaped:
    """``prefix`` starts the keys of the prior's own sliders."""
    host, keys = page_host(), [f"estimate{y:g}" for y in OBSERVED]
    with layout.more():
        starts = zip(keys, OBSERVED.tolist(), shape.at_start(host), strict=True)
        wanted = [sliders.number(f"Estimate wanted for y = {y:g}", key, 0, y, start) for key, y, start in starts]
    shape = replace(shape, wanted=tuple(wanted))
    found = shape.matched(host)
    st.button("Keep these settings", on_click=_keep, args=(found, prefix), width="stretch")
    page_state().grips["shaped"] = Grip(uprights=tuple(zip(OBSERVED.tolist(), keys, strict=True)))
    return Shaped(shape, found)
