"""§5.5 of the set cover paper, live on any image."""

from functools import partial

import streamlit as st

from pages.components import controls, room
from pages.components.display import chart, numbers
from pages.components.image_source import choose_image
from pages.components.ingredients import RIVALS, SCP, SOFT, choose_recipes
from pages.components.memory import Kept
from pages.components.progress import every, ticker
from pages.components.sheet import offer, record, stop
from pages.components.text import stop_on_bad_input
from sparsecore.experiments import scripts
from sparsecore.experiments.denoising import Attempt, attempt, brightness_details, psnr, ssim, steps_towards
from sparsecore.experiments.tree_methods import TreeMethod
from sparsecore.figures import images as figures
from sparsecore.imaging.denoising import Recipe, apply_recipe, overall
from sparsecore.imaging.planes import Planes
from sparsecore.imaging.rules import Rule, SlabRule
from sparsecore.io.images import encode_image, lossless_suffix

st.title("Does the wavelet tree help remove noise?")
with st.sidebar:
    subject = choose_image()
    recipe, plain, rivals = choose_recipes()
if isinstance(subject, str):
    stop(subject)

noisy, clean, identity, sigmas = subject.noisy, subject.clean, subject.identity, subject.sigmas
sigma = overall(sigmas)
st.markdown(
    "An edge leaves large wavelet coefficients at every scale, so the set cover prior lets a fine coefficient "
    "be on only if its coarser parent is. Drag across any picture to zoom them all."
)
kept, status = Kept("denoising", 14), st.empty()
tick = ticker(status, "Denoising")


def denoised(chosen: Recipe) -> Attempt:
    with stop_on_bad_input(status):
        return kept.get((identity, chosen), attempt, noisy, sigmas, chosen, lambda _: tick())


def tuned(method: TreeMethod) -> Rule:
    with stop_on_bad_input(status):
        details = brightness_details(noisy, sigmas, plain.wavelet)
    return method.build(**method.tuned_blind(details, 0, ticker(status, f"Tuning {method.short}")))


rules = {
    name: kept.get((identity, each, plain.wavelet), tuned, each) if isinstance(each, TreeMethod) else each
    for name, each in rivals.items()
}
has_extras = recipe != plain
OURS = f"{SCP} + extras" if has_extras else SCP
attempts = {SCP: denoised(plain), OURS: denoised(recipe)}
attempts |= {name: denoised(Recipe(rule, plain.wavelet)) for name, rule in rules.items()}
SHORT = {"Noisy": "noisy", SCP: "tree", OURS: "SCP"} | {name: RIVALS[name].short for name in rules}
images = {"Noisy": noisy} | {name: each.image for name, each in attempts.items()}
scores = {} if clean is None else {name: psnr(clean, image) for name, image in images.items()}
top = {f"<b>{name}</b>" + (f"<br>{scores[name]:.2f} dB" if scores else ""): image for name, image in images.items()}
removed = {name: noisy.astype(float) - each.image for name, each in attempts.items()}
REMOVER = SHORT | {SCP: "SCP", SOFT: "threshold"} | ({OURS: "SCP+extras"} if has_extras else {})
residuals = {f"Removed by {REMOVER[name]}": each for name, each in removed.items()}
figure = figures.comparison(top, {} if clean is None else {"<b>Truth</b>": clean}, residuals, subject.white, sigma)
chart(figure, "The noisy image, its denoised versions, and what each removed", "pictures", status)
verdict = f"Set cover removed a spread of {removed[OURS].std():.3g}, against noise of σ = {sigma:.3g}"
if clean is not None:
    tree_alone = scores[SCP]
    margins = ", ".join(f"{tree_alone - scores[name]:+.2f} dB against {name.lower()}" for name in rules)
    verdict = f"Set cover on the tree scores {margins or f'{tree_alone:.2f} dB'}"
    verdict += f", and the extras a further {scores[OURS] - tree_alone:+.2f} dB" * has_extras
st.caption(f"{verdict}; any shape in a residual (black to white is ±{figures.RESIDUAL_SIGMAS}σ) is lost detail.")

record("psnr", {SHORT[name]: each for name, each in scores.items()} | ({"tree": scores[SCP]} if scores else {}))
scripted = {OURS: recipe} | {
    name: Recipe(rule, plain.wavelet) for name, rule in rules.items() if isinstance(rule, SlabRule)
}
shown = {name: scores.get(name, removed[name].std()) for name in scripted}
offer(partial(scripts.denoising, subject.code, subject.given_sigma, scripted, shown))

if clean is not None:
    steps, status = steps_towards(recipe), st.empty()
    if len(steps) > 1:
        tick = ticker(status, "Adding the ingredients one at a time")
        ladder = {name: psnr(clean, denoised(step).image) for name, step in steps.items()}
        chart(figures.gains(ladder), "The PSNR after each ingredient is added", "gains", status)
        st.caption("What each ingredient buys on this image, given those above it.")
    score_table = st.container()
else:
    if subject.whole.shape != noisy.shape:
        st.caption(f"The preview shows {noisy.size / subject.whole.size:.0%} of the image, at full resolution.")
    files, job = Kept("denoised file", 1), (subject.identity[:2], recipe)
    file_name = f"denoised{lossless_suffix(subject.whole)}"
    if job not in files and (subject.whole.shape == noisy.shape or st.button("Denoise the whole image")):
        room.take_turn()
        bar, is_due = st.progress(0.0), every()
        whole = apply_recipe(
            Planes.of(subject.whole), subject.sigmas, recipe, lambda done: is_due() and bar.progress(done)
        )
        files[job] = encode_image(whole, file_name)
        bar.empty()
    if job in files:
        st.download_button("Download the set cover result", files[job], file_name, on_click="ignore")

st.subheader("Where does each method keep detail?", anchor=False)
mapped = st.segmented_control(
    "Method", [SCP, *rules], default=SCP, required=True, key="map", label_visibility="collapsed", **controls.LINKED
)
on_the_tree = attempts[OURS if mapped == SCP else mapped]
maps, fitted = on_the_tree.inclusion, on_the_tree.rule
chart(
    figures.inclusion_maps(maps, noisy.shape),
    "The probability that each wavelet coefficient is on, by level",
    "maps",
)
record("on", {"finest": maps[0].mean(), "coarsest": maps[-1].mean()})
st.caption(
    f"Level 1 is the finest detail: {maps[0].mean():.1%} of its brightness coefficients are on, against "
    f"{maps[-1].mean():.1%} at level {len(maps)}."
)

with st.expander("Hyperparameters in use, and formulas"):
    if isinstance(fitted, SlabRule):
        slabs = ["graded"] * len(maps) if fitted.graded else [f"{each:.3g}" for each in fitted.slab_vars]
        numbers(
            {
                str(level): {"Rate": f"{rate:.3f}", "Slab variance, in σ²": slab}
                for level, rate, slab in zip(range(1, len(maps) + 1), fitted.rates, slabs, strict=False)
            },
            "Level",
        )
    elif values := {each.label: value for each in RIVALS[mapped].parameters if (value := getattr(fitted, each.name))}:
        numbers({label: {"Value": f"{value:.3g}"} for label, value in values.items()}, mapped)
    st.markdown("  \n".join(f"**{name}.** {RIVALS[name].story}" for name in rules))
    st.latex(
        r"z_i \sim \mathrm{Bernoulli}\big(\pi_\ell\, z_{\mathrm{parent}(i)}\big), \qquad "
        r"y_i \sim \mathcal N\big(0,\ \sigma^2 + s_\ell^2 z_i\big), \qquad "
        r"\mathrm{PSNR} = 10 \log_{10}\frac{255^2}{\mathrm{MSE}}"
    )
    st.markdown(
        "The posterior on the tree is exact. “Learned” fits a rate and a slab per level ℓ by EM, and sets each "
        "band's soft threshold by BayesShrink. The other methods minimise an estimate of their error that needs no "
        "truth; the paper tunes against the truth. Its PSNR formula omits the factor of 10."
    )

if clean is not None:
    # SSIM is slow, so the pictures go first.
    with score_table:
        numbers(
            {
                name: {"PSNR, dB": f"{scores[name]:.2f}", "SSIM": f"{ssim(clean, image):.3f}"}
                for name, image in images.items()
            },
            "Image",
        )
