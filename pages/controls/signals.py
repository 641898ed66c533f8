"""The controls that choose a signal to denoise."""

from pages.controls import linked, readings, sliders
from pages.controls.uploads import UPLOAD, reading, uploader
from pages.shell import layout
from pages.shell.memory import cache
from pages.shell.surface import st
from sparsecore.experiments.denoising import WAVELETS
from sparsecore.io.signals import signal_reading
from sparsecore.io.tables import MAX_TABLE_MEGABYTES
from sparsecore.views.denoising.signal_denoising import SIGNALS, OwnSignal, Settings
from sparsecore.views.host import NothingToShow


def choose_signal() -> Settings:
    name = linked.selectbox("Signal", [*SIGNALS, UPLOAD], key="signal")
    about_signal = st.container()
    with layout.more():
        wavelet = linked.choice("Wavelet of the tree drawn", "tree_wavelet", WAVELETS)
    with about_signal:
        if name in SIGNALS:
            meaning = "As a share of the signal's own standard deviation."
            noise = sliders.magnitude("Added noise, σ", "signal_noise", 0.01, 2, Settings.noise, meaning)
            return Settings(name, noise, wavelet, linked.seed())
        if (upload := uploader("A CSV, TSV or xlsx table", "signal_file", MAX_TABLE_MEGABYTES)) is None:
            raise NothingToShow("Upload a table, with evenly spaced samples down one of its columns.")
        table, key = readings.columns(upload, signal_reading)
        names, candidates = list(table.cells.columns), table.candidates
        start = names.index(candidates[0]) if len(candidates) == 1 else None
        if (column := st.selectbox("Column", names, start, **upload.own("column"))) is None:
            raise NothingToShow("Choose the column that holds the signal.")
    with reading(upload, mend=readings.MEND):
        signal = cache("signals", 2).fetch((key, column), table.signal, column)
    return Settings(OwnSignal((key, column), signal), wavelet=wavelet)
