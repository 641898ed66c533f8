"""§5.5 of the set cover paper, live on any image."""

import streamlit as st

from pages.components import controls
from pages.components.display import chart, numbers
from pages.components.image_source import choose_image
from pages.components.progress import Kept
from pages.components.text import stop_on_bad_input
from sparsecore.experiments.denoising import Attempt, attempt, fixed_rule, psnr, ssim
from sparsecore.figures import images as figures
from sparsecore.imaging.denoising import apply_rule, overall
from sparsecore.imaging.planes import Planes
from sparsecore.imaging.rules import Rule, SlabRule, SoftThreshold
from sparsecore.io.images import encode_image, lossless_suffix

WAVELETS = {"Haar (the paper's)": "haar", "Symlet 4": "sym4", "Symlet 8": "sym8"}
SCP, SS, SOFT = "Set cover", "Spike and slab", "Soft threshold"
RATES = [0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99]


def rules_by_hand() -> dict[str, Rule]:
    child_rate = controls.ladder("Set cover: P(on | parent on), π", "child_rate", RATES, 0.4)
    rate = controls.ladder("Spike and slab: P(on), p₀", "rate", RATES, 0.05)
    slab_sd = controls.ladder("Finest slab's width, in σ", "slab_sd", [0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10, 20], 1.5)
    growth = st.slider(
        "Slab's growth per level",
        1.0,
        3.0,
        2.0,
        0.1,
        key="growth",
        help="The paper uses 1.",
        **controls.LINKED,
    )
    threshold = st.slider("Soft threshold, in σ", 0.0, 5.0, 1.5, 0.1, key="threshold", **controls.LINKED)
    return {
        SCP: fixed_rule(tree=True, rate=child_rate, slab_sd=slab_sd, growth=growth),
        SS: fixed_rule(tree=False, rate=rate, slab_sd=slab_sd, growth=growth),
        SOFT: SoftThreshold(threshold),
    }


st.title("Does the wavelet tree help remove noise?")
with st.sidebar:
    subject = choose_image()
    wavelet = WAVELETS[st.selectbox("Wavelet", list(WAVELETS), key="wavelet", **controls.LINKED)]
    learned = (
        st.radio("Hyperparameters", ["Learned", "By slider"], key="tuning", horizontal=True, **controls.LINKED)
        == "Learned"
    )
    rules: dict[str, Rule] = (
        {SCP: SlabRule(), SS: SlabRule(tree=False), SOFT: SoftThreshold()} if learned else rules_by_hand()
    )
if isinstance(subject, str):
    st.info(subject)
    st.stop()

noisy, clean, sigma = subject.noisy, subject.clean, overall(subject.sigmas)
st.markdown(
    "An edge leaves large wavelet coefficients at every scale, so the set cover prior lets a fine coefficient "
    "be on only if its coarser parent is. Drag across any picture to zoom them all."
)
kept, status = Kept("denoising", 6), st.empty()
attempts: dict[str, Attempt] = {}
for name, rule in rules.items():
    job = (subject.identity, wavelet, rule)
    if job not in kept:
        status.progress(len(attempts) / len(rules), f"{name}…")
        with stop_on_bad_input(status):
            kept[job] = attempt(noisy, subject.sigmas, rule, wavelet)
    attempts[name] = kept[job]

images = {"Noisy": noisy} | {name: each.image for name, each in attempts.items()}
scores = {} if clean is None else {name: psnr(clean, image) for name, image in images.items()}
top = {f"<b>{name}</b>" + (f" {scores[name]:.2f} dB" if scores else ""): image for name, image in images.items()}
removed = {name: noisy.astype(float) - each.image for name, each in attempts.items()}
residuals = {f"Removed by {name.lower()}": residual for name, residual in removed.items()}
figure = figures.comparison(top, {} if clean is None else {"<b>Truth</b>": clean}, residuals, subject.white, sigma)
chart(figure, "The noisy image, three denoised versions, and what each removed", "pictures", status)
verdict = (
    f"The tree changes the PSNR by {scores[SCP] - scores[SS]:+.2f} dB against spike and slab"
    if scores
    else f"Set cover removed a spread of {removed[SCP].std():.3g}, against noise of σ = {sigma:.3g}"
)
st.caption(f"{verdict}; any shape in a residual (black to white is ±{figures.RESIDUAL_SIGMAS}σ) is lost detail.")

if clean is not None:
    numbers(
        {
            name: {"PSNR, dB": f"{scores[name]:.2f}", "SSIM": f"{ssim(clean, image):.3f}"}
            for name, image in images.items()
        },
        "Image",
    )
else:
    if subject.whole.shape != noisy.shape:
        st.caption(f"The preview shows {noisy.size / subject.whole.size:.0%} of the image, at full resolution.")
    files, job = Kept("denoised file", 1), (subject.identity[:2], wavelet, rules[SCP])
    file_name = f"denoised{lossless_suffix(subject.whole)}"
    if job not in files and (subject.whole.shape == noisy.shape or st.button("Denoise the whole image")):
        bar = st.progress(0.0)
        whole = apply_rule(Planes.of(subject.whole), subject.sigmas, rules[SCP], [wavelet], progress=bar.progress)
        files[job] = encode_image(whole, file_name)
        bar.empty()
    if job in files:
        st.download_button("Download the set cover result", files[job], file_name, on_click="ignore")

heading, switch = st.columns([3, 2], vertical_alignment="bottom")
heading.subheader("Where does the prior keep detail?", anchor=False)
mapped = switch.segmented_control(
    "Prior", [SCP, SS], default=SCP, required=True, key="map", label_visibility="collapsed", **controls.LINKED
)
maps, fitted = attempts[mapped].inclusion, attempts[mapped].rule
chart(
    figures.inclusion_maps(maps, noisy.shape),
    "The probability that each wavelet coefficient is on, by level",
    "maps",
)
st.caption(
    f"Level 1 is the finest detail: {maps[0].mean():.1%} of its brightness coefficients are on, against "
    f"{maps[-1].mean():.1%} at level {len(maps)}."
)

assert isinstance(fitted, SlabRule)
with st.expander("Hyperparameters in use, and formulas"):
    levels = fitted.per_level[: len(maps)]
    numbers(
        {
            str(level): {"Rate": f"{rate:.3f}", "Slab variance, in σ²": f"{slab:.3g}"}
            for level, (rate, slab) in enumerate(levels, 1)
        },
        "Level",
    )
    st.latex(
        r"z_i \sim \mathrm{Bernoulli}\big(\pi_\ell\, z_{\mathrm{parent}(i)}\big), \qquad "
        r"y_i \sim \mathcal N\big(0,\ \sigma^2 + s_\ell^2 z_i\big), \qquad "
        r"\mathrm{PSNR} = 10 \log_{10}\frac{255^2}{\mathrm{MSE}}"
    )
    st.markdown(
        "The posterior on the tree is exact. “Learned” fits a rate and a slab per level ℓ by EM, and sets each "
        "band's soft threshold by BayesShrink; the paper tunes one of each against the truth. The paper's PSNR "
        "formula omits the factor of 10."
    )
