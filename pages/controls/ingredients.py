"""The controls that choose a denoiser's ingredients and hyperparameters."""

from typing import Any

from pages.controls import linked, priors, sliders
from pages.shell import layout
from pages.shell.surface import st
from sparsecore.experiments.denoising import INGREDIENTS, WAVELETS, fixed_rule
from sparsecore.imaging.recipes import QUALITIES, Recipe
from sparsecore.imaging.rules import Rule, SoftThreshold
from sparsecore.views.denoising import LEARNED, RIVALS, SCP, SOFT, SS, Settings

PRESETS = {"Tree only": Recipe(), "Fast": QUALITIES["fast"], "Best": QUALITIES["best"]}


def choose_methods() -> dict[str, Any]:
    """The fields of the denoising page's ``Settings`` that say what to run."""
    options: dict[str, Any] = {"key": "rivals", "max_selections": 3, "select_all": False}
    names = linked.multiselect("Compare with", list(RIVALS), Settings.rivals, **options)
    rivals = tuple(name for name in RIVALS if name in names)
    with layout.more():
        with st.container(horizontal=True, gap="xsmall"):
            for name, preset in PRESETS.items():
                st.button(name, on_click=_use, args=(preset,), width="stretch")
        wavelet = linked.choice("Wavelet", "wavelet", WAVELETS)
        ingredients = tuple(each for each in INGREDIENTS if linked.toggle(each.label, key=each.key, help=each.story))
        tuning = linked.radio("Hyperparameters", ["Learned", "By slider"], key="tuning", horizontal=True)
        by_hand = () if tuning == "Learned" else tuple(_rules_by_hand(rivals).items())
    return {"rivals": rivals, "wavelet": wavelet, "ingredients": ingredients, "by_hand": by_hand}


def _use(preset: Recipe) -> None:
    st.session_state["wavelet"] = next(label for label, name in WAVELETS.items() if name == preset.wavelet)
    st.session_state["tuning"] = "Learned"
    for each in INGREDIENTS:
        st.session_state[each.key] = each.added(preset) == preset


def _rules_by_hand(rivals: tuple[str, ...]) -> dict[str, Rule]:
    child_rate = sliders.magnitude("Set cover: P(on | parent on), π", "child_rate", 0.01, 0.99, 0.4)
    rate = sliders.magnitude("Spike and slab: P(on), p₀", "rate", 0.01, 0.99, 0.05)
    slab_sd = sliders.magnitude("Finest slab's width, in σ", "slab_sd", 0.5, 20, 1.5)
    growth = sliders.number("Slab's growth per level", "growth", 1, 3, 2, "At 1, every level has the same slab.")
    rules: dict[str, Rule] = {
        SCP: fixed_rule(tree=True, rate=child_rate, slab_sd=slab_sd, growth=growth),
        SS: fixed_rule(tree=False, rate=rate, slab_sd=slab_sd, growth=growth),
        SOFT: SoftThreshold(sliders.number("Soft threshold, in σ", "threshold", 0, 5, 1.5)),
    }
    for method in (RIVALS[name] for name in rivals if name not in LEARNED):
        st.markdown(f"**{method.title}**")
        rules[method.title] = method.build(**priors.sliders(method.parameters, f"{method.short}."))
    return rules
