"""The controls that choose a denoiser's ingredients and hyperparameters."""

import streamlit as st

from pages.components import controls
from sparsecore.experiments.denoising import INGREDIENTS, WAVELETS, fixed_rule, with_ingredients
from sparsecore.experiments.tree_methods import TREE_METHODS, TreeMethod
from sparsecore.imaging.denoising import QUALITIES, Recipe
from sparsecore.imaging.rules import Rule, SlabRule, SoftThreshold

SCP, SS, SOFT = "Set cover", "Spike and slab", "Soft threshold"
RIVALS = {each.title: each for each in TREE_METHODS.values() if each.title != SCP}
PRESETS = {"Paper's": Recipe(), "Fast": QUALITIES["fast"], "Best": QUALITIES["best"]}
RATES = [0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99]


def choose_recipes() -> tuple[Recipe, Recipe, dict[str, Rule | TreeMethod]]:
    """Set cover with the chosen ingredients and with none, and its rivals: a rule, or a method still to be tuned."""
    names = st.multiselect(
        "Compare with", list(RIVALS), [SS, SOFT], key="rivals", max_selections=3, select_all=False, **controls.LINKED
    )
    with st.container(horizontal=True, gap="xsmall"):
        for name, preset in PRESETS.items():
            st.button(name, on_click=_use, args=(preset,), width="stretch")
    wavelet = WAVELETS[st.selectbox("Wavelet", list(WAVELETS), key="wavelet", **controls.LINKED)]
    chosen = [each for each in INGREDIENTS if st.toggle(each.label, key=each.key, help=each.story, **controls.LINKED)]
    tuning = st.radio("Hyperparameters", ["Learned", "By slider"], key="tuning", horizontal=True, **controls.LINKED)
    learned: dict[str, Rule] = {SCP: SlabRule(), SS: SlabRule(tree=False), SOFT: SoftThreshold()}
    rules = learned if tuning == "Learned" else _rules_by_hand()
    rivals = {
        name: rules.get(name) or (method if tuning == "Learned" else _rival_by_hand(method))
        for name, method in RIVALS.items()
        if name in names
    }
    plain = Recipe(rules[SCP], wavelet)
    return with_ingredients(plain, chosen), plain, rivals


def _use(preset: Recipe) -> None:
    st.session_state["wavelet"] = next(label for label, name in WAVELETS.items() if name == preset.wavelet)
    st.session_state["tuning"] = "Learned"
    for each in INGREDIENTS:
        st.session_state[each.key] = each.added(preset) == preset


def _rival_by_hand(method: TreeMethod) -> Rule:
    st.markdown(f"**{method.title}**")
    return method.build(
        **{each.name: controls.slider(each, f"{method.short}.{each.name}") for each in method.parameters}
    )


def _rules_by_hand() -> dict[str, Rule]:
    child_rate = controls.ladder("Set cover: P(on | parent on), π", "child_rate", RATES, 0.4)
    rate = controls.ladder("Spike and slab: P(on), p₀", "rate", RATES, 0.05)
    slab_sd = controls.ladder("Finest slab's width, in σ", "slab_sd", [0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10, 20], 1.5)
    growth = st.slider(
        "Slab's growth per level", 1.0, 3.0, 2.0, 0.1, key="growth", help="The paper uses 1.", **controls.LINKED
    )
    threshold = st.slider("Soft threshold, in σ", 0.0, 5.0, 1.5, 0.1, key="threshold", **controls.LINKED)
    return {
        SCP: fixed_rule(tree=True, rate=child_rate, slab_sd=slab_sd, growth=growth),
        SS: fixed_rule(tree=False, rate=rate, slab_sd=slab_sd, growth=growth),
        SOFT: SoftThreshold(threshold),
    }
