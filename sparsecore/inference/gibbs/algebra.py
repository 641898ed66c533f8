"""Small dense linear algebra in place, for matrices too small to be worth a call to BLAS."""

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper


@helper
def root(value: float) -> float:
    """numba makes this one instruction, where ``np.sqrt`` is a call."""
    return value**0.5


@helper
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for k in range(len(one)):
        total += one[k] * other[k]
    return total


@helper
def add_scaled(total: Floats, factor: float, part: Floats) -> None:
    for k in range(len(total)):
        total[k] += factor * part[k]


@helper
def clear(vector: Floats) -> None:
    for k in range(len(vector)):
        vector[k] = 0.0


@helper
def multiply(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out = vector @ matrix, four rows at a time."""
    clear(out)
    whole = len(vector) - len(vector) % 4
    for row in range(0, whole, 4):
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        first, second, third, fourth = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
        for k in range(len(out)):
            out[k] += a * first[k] + b * second[k] + c * third[k] + d * fourth[k]
    for row in range(whole, len(vector)):
        add_scaled(out, vector[row], matrix[row])


@helper
def add_outer(lower: Floats, factor: float, column: Floats) -> None:
    for row in range(len(column)):
        add_scaled(lower[row][: row + 1], factor * column[row], column)


@helper
def solve_lower(lower: Floats, vector: Floats) -> None:
    """Overwrite a vector by L⁻¹ times it, four entries at a time. One alone would wait on each of its sums."""
    whole = len(vector) - len(vector) % 4
    for row in range(0, whole, 4):
        first, second, third, fourth = lower[row], lower[row + 1], lower[row + 2], lower[row + 3]
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        for k in range(row):
            a, b = a - first[k] * vector[k], b - second[k] * vector[k]
            c, d = c - third[k] * vector[k], d - fourth[k] * vector[k]
        # A reciprocal need not wait for the entries before it, as a division would.
        a *= 1 / first[row]
        b = (b - second[row] * a) * (1 / second[row + 1])
        c = (c - third[row] * a - third[row + 1] * b) * (1 / third[row + 2])
        d = (d - fourth[row] * a - fourth[row + 1] * b - fourth[row + 2] * c) * (1 / fourth[row + 3])
        vector[row], vector[row + 1], vector[row + 2], vector[row + 3] = a, b, c, d
    for row in range(whole, len(vector)):
        vector[row] = (vector[row] - dot(vector[:row], lower[row])) * (1 / lower[row, row])


@helper
def _solve_four_rows(matrix: Floats, first: int) -> None:
    """Finish these rows of a Cholesky factor up to column ``first``. One row alone would wait on each of its sums."""
    a, b, c, d = matrix[first], matrix[first + 1], matrix[first + 2], matrix[first + 3]
    for column in range(first):
        line, sum_a, sum_b, sum_c, sum_d = matrix[column][:column], 0.0, 0.0, 0.0, 0.0
        for k in range(len(line)):
            sum_a, sum_b = sum_a + a[k] * line[k], sum_b + b[k] * line[k]
            sum_c, sum_d = sum_c + c[k] * line[k], sum_d + d[k] * line[k]
        inverse = 1 / matrix[column, column]
        a[column], b[column] = (a[column] - sum_a) * inverse, (b[column] - sum_b) * inverse
        c[column], d[column] = (c[column] - sum_c) * inverse, (d[column] - sum_d) * inverse


@helper
def cholesky(matrix: Floats) -> float:
    """Overwrite the lower triangle with its factor, and return the log determinant."""
    log_determinant, solved = 0.0, 0
    for row in range(len(matrix)):
        if row % 4 == 0 and row + 4 <= len(matrix):
            _solve_four_rows(matrix, row)
            solved = row
        elif row % 4 == 0:
            solved = 0
        line = matrix[row]
        for column in range(solved, row):
            line[column] = (line[column] - dot(line[:column], matrix[column])) / matrix[column, column]
        line[row] = np.sqrt(line[row] - dot(line[:row], line))
        log_determinant += 2 * np.log(line[row])
    return log_determinant


@helper
def invert(lower: Floats, work: Floats, out: Floats) -> None:
    """The inverse of the matrix whose lower Cholesky factor this is."""
    for column in range(len(lower)):
        for row in range(column, len(lower)):
            work[column, row] = ((row == column) - dot(lower[row][column:row], work[column][column:])) / lower[row, row]
    for row in range(len(lower)):
        for column in range(row + 1):
            out[row, column] = out[column, row] = dot(work[row][row:], work[column][row:])


@helper
def span(starts: Indices, index: int) -> slice:
    """Where one of several lists lies, when they are laid end to end."""
    return slice(starts[index], starts[index + 1])
