"""The controls that choose a signal to denoise."""

from pages.controls import linked, readings, sliders
from pages.controls.uploads import UPLOAD, reading, uploader
from pages.shell.surface import st
from sparsecore.experiments.denoising import WAVELETS
from sparsecore.io.columns import numeric_columns, signal_columns, signal_of
from sparsecore.io.tables import MAX_TABLE_MEGABYTES
from sparsecore.views.host import NothingToShow
from sparsecore.views.signal_denoising import SIGNALS, OwnSignal, Settings


def choose_signal() -> Settings:
    name = linked.selectbox("Signal", [*SIGNALS, UPLOAD], key="signal")
    about_signal, wavelet = st.container(), linked.choice("Wavelet of the tree drawn", "tree_wavelet", WAVELETS)
    with about_signal:
        if name in SIGNALS:
            meaning = "As a share of the signal's own standard deviation."
            noise = sliders.magnitude("Added noise, σ", "signal_noise", 0.01, 2, Settings.noise, meaning)
            return Settings(name, noise, wavelet, linked.seed())
        if (upload := uploader("A CSV, TSV or xlsx table", "signal_file", MAX_TABLE_MEGABYTES)) is None:
            raise NothingToShow("Upload a table in the sidebar, with evenly spaced samples down one of its columns.")
        table, key = readings.columns(upload)
        names = numeric_columns(table)
        start = names.index(signal_columns(table)[0]) if names else None
        column = st.selectbox("Column", names, start, **upload.own("column"))
    with reading(upload, mend=readings.MEND):
        return Settings(OwnSignal(key, str(signal_of(table, column).name), table), wavelet=wavelet)
