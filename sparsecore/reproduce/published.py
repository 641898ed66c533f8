"""What the papers report, as they print it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """Each row holds a mean and a standard deviation per method, over ``n_runs`` runs."""

    methods: tuple[str, ...]
    rows: dict[str, tuple[tuple[float, float], ...]]
    n_runs: int
    digits: int


def _row(printed: str) -> tuple[tuple[float, float], ...]:
    return tuple((float(mean), float(sd)) for mean, sd in (cell.split("±") for cell in printed.split()))


TABLES = {
    "table1": Table(
        ("SCP", "GCP", "MRF", "SS", "Lasso", "GLasso"),
        {
            "Jazz": _row("0.264±0.083 0.312±0.068 0.338±0.149 0.398±0.188 0.489±0.101 0.456±0.107"),
            "NetScience": _row("0.067±0.005 0.093±0.058 0.167±0.110 0.188±0.113 0.394±0.045 0.383±0.048"),
            "Email": _row("0.106±0.025 0.104±0.054 0.243±0.105 0.310±0.130 0.432±0.049 0.420±0.057"),
            "C. elegans": _row("0.158±0.034 0.163±0.025 0.184±0.057 0.225±0.101 0.408±0.068 0.394±0.068"),
        },
        n_runs=100,
        digits=3,
    ),
    # The paper does not say how many runs these are; 100 is its number everywhere else.
    "table2": Table(
        ("SCP", "GCP", "SS", "Lasso", "GLasso", "CCR"),
        {
            "House": _row("28.77±0.04 28.13±0.06 27.72±0.06 27.22±0.02 27.24±0.03 27.79±0.04"),
            "Lena": _row("28.27±0.03 27.65±0.02 27.28±0.02 26.95±0.03 27.15±0.01 27.11±0.02"),
            "Peppers": _row("26.57±0.03 25.87±0.01 25.75±0.03 25.06±0.05 25.39±0.06 25.51±0.04"),
            "Boat": _row("26.80±0.01 26.24±0.01 26.09±0.01 25.65±0.01 26.05±0.02 25.65±0.01"),
            "Barbara": _row("24.93±0.02 24.56±0.02 24.43±0.02 24.23±0.01 24.77±0.02 24.34±0.01"),
        },
        n_runs=100,
        digits=2,
    ),
    # The talk gives 95% intervals, whose half-width is the standard deviation of a study of four runs.
    "structure-images": Table(
        ("LASSO-like", "Weighted", "Structured", "Active set", "Tree-ℓ2", "Lasso"),
        {
            "Barbara": _row("179.0±4.6 163.3±5.1 164.8±5.3 163.1±5.0 155.3±6.4 176.7±6.4"),
            "House": _row("107.5±2.6 93.7±2.6 95.3±2.9 92.9±2.3 93.3±3.8 102.1±3.6"),
            "Fingerprint": _row("247.5±1.7 195.0±1.8 193.6±1.8 194.9±1.8 214.9±2.4 250.0±2.2"),
            "Lena": _row("110.3±2.8 89.5±3.2 90.3±3.5 89.5±2.8 88.7±3.7 106.6±3.9"),
        },
        n_runs=4,
        digits=1,
    ),
}
