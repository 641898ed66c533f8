"""Keep the kernel Σ v_i x_i x_iᵀ up to date, at a cost that follows the number of variables that have switched."""

from sparsecore.arrays import Floats
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import add_outer, clear
from sparsecore.inference.gibbs.linear_model import Gaussian


@helper
def update_kernel(columns: Floats, gaussian: Gaussian) -> None:
    """Only the lower triangle is filled."""
    kernel, var, held = gaussian.kernel, gaussian.relative_var, gaussian.kernel_var
    n_on = n_changed = n_rescaled = 0
    for i in range(len(var)):
        n_on, n_changed = n_on + (var[i] > 0), n_changed + (var[i] != held[i])
        n_rescaled += (var[i] != held[i]) & (var[i] * held[i] > 0)
    # A continuous prior's variances span so many orders of magnitude that subtracting one would leave only rounding.
    if n_changed > n_on or n_rescaled:
        clear(held)
        for row in range(len(kernel)):
            clear(kernel[row])
    # Four variables are added in each pass over the matrix, since reading and writing it is most of the cost.
    n_waiting = a = b = c = 0
    for d in range(len(var)):
        if var[d] != held[d] and n_waiting < 3:
            a, b, c, n_waiting = d, a, b, n_waiting + 1
        elif var[d] != held[d]:
            xa, xb, xc, xd, n_waiting = columns[a], columns[b], columns[c], columns[d], 0
            va, vb, vc, vd = var[a] - held[a], var[b] - held[b], var[c] - held[c], var[d] - held[d]
            for row in range(len(xa)):
                line = kernel[row][: row + 1]
                fa, fb, fc, fd = va * xa[row], vb * xb[row], vc * xc[row], vd * xd[row]
                for k in range(len(line)):
                    line[k] += fa * xa[k] + fb * xb[k] + fc * xc[k] + fd * xd[k]
            gaussian.work[0] += 2 * len(xa) ** 2
    for place, variable in enumerate((a, b, c)):
        if place < n_waiting:
            add_outer(kernel, var[variable] - held[variable], columns[variable])
    for i in range(len(var)):
        held[i] = var[i]
    gaussian.work[0] += 4 * len(var)
