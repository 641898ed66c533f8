"""The controls that choose a denoiser's ingredients and hyperparameters."""

from typing import Any

import streamlit as st

from pages.controls import linked, priors
from sparsecore.experiments.denoising import INGREDIENTS, WAVELETS, fixed_rule
from sparsecore.imaging.denoising import QUALITIES, Recipe
from sparsecore.imaging.rules import Rule, SoftThreshold
from sparsecore.views.denoising import LEARNED, RIVALS, SCP, SOFT, SS, Settings

PRESETS = {"Paper's": Recipe(), "Fast": QUALITIES["fast"], "Best": QUALITIES["best"]}
RATES = [0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99]


def choose_methods() -> dict[str, Any]:
    """The fields of the denoising page's ``Settings`` that say what to run."""
    options = {"key": "rivals", "max_selections": 3, "select_all": False}
    names = linked.multiselect("Compare with", list(RIVALS), Settings.rivals, **options)
    rivals = tuple(name for name in RIVALS if name in names)
    with st.container(horizontal=True, gap="xsmall"):
        for name, preset in PRESETS.items():
            st.button(name, on_click=_use, args=(preset,), width="stretch")
    wavelet = linked.choice("Wavelet", "wavelet", WAVELETS)
    ingredients = tuple(each for each in INGREDIENTS if linked.toggle(each.label, key=each.key, help=each.story))
    is_learned = linked.radio("Hyperparameters", ["Learned", "By slider"], key="tuning", horizontal=True) == "Learned"
    by_hand = () if is_learned else tuple(_rules_by_hand(rivals).items())
    return {"rivals": rivals, "wavelet": wavelet, "ingredients": ingredients, "by_hand": by_hand}


def _use(preset: Recipe) -> None:
    st.session_state["wavelet"] = next(label for label, name in WAVELETS.items() if name == preset.wavelet)
    st.session_state["tuning"] = "Learned"
    for each in INGREDIENTS:
        st.session_state[each.key] = each.added(preset) == preset


def _rules_by_hand(rivals: tuple[str, ...]) -> dict[str, Rule]:
    child_rate = linked.ladder("Set cover: P(on | parent on), π", "child_rate", RATES, 0.4)
    rate = linked.ladder("Spike and slab: P(on), p₀", "rate", RATES, 0.05)
    slab_sd = linked.ladder("Finest slab's width, in σ", "slab_sd", [0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10, 20], 1.5)
    growth = linked.slider("Slab's growth per level", 1.0, 3.0, 2.0, 0.1, key="growth", help="The paper uses 1.")
    rules: dict[str, Rule] = {
        SCP: fixed_rule(tree=True, rate=child_rate, slab_sd=slab_sd, growth=growth),
        SS: fixed_rule(tree=False, rate=rate, slab_sd=slab_sd, growth=growth),
        SOFT: SoftThreshold(linked.slider("Soft threshold, in σ", 0.0, 5.0, 1.5, 0.1, key="threshold")),
    }
    for method in (RIVALS[name] for name in rivals if name not in LEARNED):
        st.markdown(f"**{method.title}**")
        rules[method.title] = method.build(**priors.sliders(method.parameters, f"{method.short}."))
    return rules
