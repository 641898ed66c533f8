"""§5.5 of the set cover paper, live on any image."""

from dataclasses import replace

from pages.controls import images, ingredients, linked
from pages.shell.showing import page_host, show
from pages.shell.surface import st
from sparsecore.views import denoising

st.title("Does the wavelet tree help remove noise?")
with st.sidebar:
    image_controls, methods = st.container(), ingredients.choose_methods()
with image_controls:
    settings = denoising.Settings(images.choose_image(), **methods)
st.markdown(
    "An edge leaves large wavelet coefficients at every scale, so the set cover prior lets a fine coefficient "
    "be on only if its coarser parent is. Drag across any picture to zoom them all."
)
show(denoising.comparison, settings)
show(denoising.gains, settings)
if not denoising.is_slow(settings, page_host()) or st.button("Denoise the whole image"):
    show(denoising.whole_file, settings)
score_table = st.container()

st.subheader("Where does each method keep detail?", anchor=False)
show(denoising.maps, replace(settings, mapped=linked.tabs("Method", "map", [denoising.SCP, *settings.rivals])))
# SSIM is slow, so the pictures go first.
with score_table:
    show(denoising.score_table, settings)
