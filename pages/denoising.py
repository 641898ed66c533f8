"""§5.5 of the set cover paper, and the denoiser that grew from it, live on any image or signal."""

from dataclasses import replace

from pages.controls import images, ingredients, linked, signals
from pages.shell import layout
from pages.shell.showing import page_host, show
from pages.shell.surface import st
from sparsecore.views import denoising
from sparsecore.views.denoising import restoration, signal_denoising
from sparsecore.views.denoising.images import NoisyImage
from sparsecore.views.host import NothingToShow

COMPARISON, FULL = "Priors side by side", "The full denoiser"


def comparison(image: NoisyImage) -> None:
    with layout.controls():
        settings = denoising.Settings(image, **ingredients.choose_methods())
    layout.ask("Does the wavelet tree help remove noise?")
    layout.lead_with("pictures")
    show(denoising.comparison, settings)
    show(denoising.gains, settings)
    score_table = st.container()
    st.header("Where does each method keep detail?", anchor=False)
    show(denoising.maps, replace(settings, mapped=linked.tabs("Method", "map", [denoising.SCP, *settings.rivals])))
    # SSIM is slow, so the pictures go first.
    with score_table:
        show(denoising.score_table, settings)


def full_denoiser(image: NoisyImage) -> None:
    with layout.controls():
        meaning = "Best also pools similar patches, which takes about ten times as long."
        quality = linked.radio("Quality", ["Best", "Fast"], key="quality", horizontal=True, help=meaning)
    settings = restoration.Settings(image, quality.lower())
    layout.ask("What is the noise, and what is under it?")
    layout.lead_with("wipe")
    show(restoration.before_and_after, settings)
    with layout.controls():
        if not restoration.is_slow(settings, page_host()) or st.button("Denoise the whole image"):
            show(restoration.whole_file, settings)
    show(restoration.evidence, settings)


with layout.controls():
    is_signal = linked.tabs("Data", "of", ["An image", "A signal"]) == "A signal"
    try:
        chosen = signals.choose_signal() if is_signal else images.choose_image()
    except NothingToShow:
        layout.ask("What is the noise, and what is under it?")
        raise
if isinstance(chosen, signal_denoising.Settings):
    layout.ask("What is the signal under the noise?")
    layout.lead_with("signal_tree")
    show(signal_denoising.estimate, chosen)
else:
    # The paper's own experiment opens on its comparison, and any other image on the better result.
    is_papers = chosen.clean is not None and chosen.given_sigma is not None
    key, views = ("shown_first", [COMPARISON, FULL]) if is_papers else ("result", [FULL, COMPARISON])
    with layout.place("switch"):
        shown = linked.tabs("View", key, views, in_link={COMPARISON: "The paper's priors, side by side"})
    (comparison if shown == COMPARISON else full_denoiser)(chosen)
