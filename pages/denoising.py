"""§5.5 of the set cover paper, and the denoiser that grew from it, live on any image or signal."""

from dataclasses import replace

from pages.controls import images, ingredients, linked, signals
from pages.shell.showing import page_host, show
from pages.shell.surface import st
from sparsecore.views import denoising
from sparsecore.views.denoising import restoration, signal_denoising
from sparsecore.views.denoising.images import NoisyImage

PAPERS, FULL = "The paper's priors, side by side", "The full denoiser"


def comparison(image: NoisyImage) -> None:
    with st.sidebar:
        settings = denoising.Settings(image, **ingredients.choose_methods())
    st.markdown(
        "An edge leaves large wavelet coefficients at every scale, so the set cover prior lets a fine coefficient "
        "be on only if its coarser parent is. Drag across any picture to zoom them all."
    )
    show(denoising.comparison, settings)
    show(denoising.gains, settings)
    score_table = st.container()
    st.subheader("Where does each method keep detail?", anchor=False)
    show(denoising.maps, replace(settings, mapped=linked.tabs("Method", "map", [denoising.SCP, *settings.rivals])))
    # SSIM is slow, so the pictures go first.
    with score_table:
        show(denoising.score_table, settings)


def full_denoiser(image: NoisyImage) -> None:
    with st.sidebar:
        meaning = "Best also pools similar patches, which takes about ten times as long."
        quality = linked.radio("Quality", ["Best", "Fast"], key="quality", horizontal=True, help=meaning)
    settings = restoration.Settings(image, quality.lower())
    show(restoration.before_and_after, settings)
    if not restoration.is_slow(settings, page_host()) or st.button("Denoise the whole image"):
        show(restoration.whole_file, settings)
    show(restoration.evidence, settings)


st.title("Does the wavelet tree help remove noise?")
with st.sidebar:
    is_signal = linked.tabs("Data", "of", ["An image", "A signal"]) == "A signal"
    chosen = signals.choose_signal() if is_signal else images.choose_image()
if isinstance(chosen, signal_denoising.Settings):
    show(signal_denoising.estimate, chosen)
else:
    # The paper's own experiment opens on its comparison, and any other image on the better result.
    is_papers = chosen.clean is not None and chosen.given_sigma is not None
    shown = linked.tabs("View", *(("shown_first", [PAPERS, FULL]) if is_papers else ("result", [FULL, PAPERS])))
    (comparison if shown == PAPERS else full_denoiser)(chosen)
