"""The largest inputs that are taken. Each is checked before the work, or the memory, that it guards."""

MAX_COLUMNS = 100_000
MAX_ROWS, MAX_WORKBOOK_ROWS = 2_000_000, 500_000
MAX_CELLS, MAX_WORKBOOK_CELLS, MAX_DENSE_CELLS = 20_000_000, 2_000_000, 200_000_000
MAX_SCORES = 1_000_000
MAX_SAMPLES = 5_000  # of a table whose two classes are compared
MAX_SIGNAL = 5_000_000


class PastLimit(ValueError):
    """The input may be sound, but is too large."""


def check_limit(count: int, limit: int, subject: str, things: str) -> None:
    if count > limit:
        raise PastLimit(f"{subject} has more than the limit of {limit:,} {things}.")
