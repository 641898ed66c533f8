"""GSEA's files for an expression study: GCT holds the table, and CLS the class of each sample."""

from sparsecore.io.rows import Row, split_rows
from sparsecore.io.source import Source, brief, read_bytes, to_text

CLASS_ORDERS = ("appearance", "number")


class GctRows(list[Row]):
    """Rows whose samples are in columns."""


def gct_rows(text: str) -> GctRows:
    """The header and the genes, without the descriptions and other annotations."""
    lines = text.splitlines()
    # The format has no quoting, so a quote that a description leaves open must not swallow the lines after it.
    rows = split_rows("\n".join(line.replace('"', "") if line.count('"') % 2 else line for line in lines), "\t;,")
    sizes = " ".join(rows[1].filled).split() if len(rows) > 2 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise ValueError("The second line of a GCT file should give its numbers of genes and samples.")
    n_genes, n_samples, n_notes, n_note_rows = [*map(int, sizes), 1, 0][:4]
    if len(genes := rows[3 + n_note_rows :]) != n_genes:
        raise ValueError(f"The GCT file declares {n_genes:,} genes but has {len(genes):,}; it may be cut short.")
    if (n_found := sum(map(bool, rows[2].cells[1 + n_notes :]))) != n_samples:
        raise ValueError(f"The GCT file declares {n_samples:,} samples but has {n_found:,}; it may be cut short.")
    return GctRows(Row(row.line, [row.cells[0], *row.cells[1 + n_notes :]]) for row in [rows[2], *genes])


def read_classes(source: Source, n_samples: int, order: str | None) -> tuple[list[str], list[str]]:
    """Each sample's class, and a sentence if the two conventions differ on it and ``order`` did not choose."""
    lines = [line.split() for line in to_text(read_bytes(source)).splitlines() if line.strip()]
    if len(lines) < 3 or not lines[1][0].startswith("#"):
        raise ValueError("A CLS file has three lines: the counts, # and the class names, and a label per sample.")
    names, labels = " ".join(lines[1]).lstrip("#").split(), [label for line in lines[2:] for label in line]
    if len(labels) != n_samples:
        raise ValueError(f"The CLS file has {len(labels)} labels, but the table has {n_samples} samples.")
    appearing = list(dict.fromkeys(labels))
    by_number = {str(k): name for k, name in enumerate(names)}
    by_appearance = dict(zip(appearing, names, strict=False))
    readings = {
        "appearance": [by_appearance[label] for label in labels] if len(appearing) == len(names) else None,
        "number": [by_number[label] for label in labels] if {*labels} <= {*by_number} else None,
    }
    possible = [each for each in (readings.get(order or ""), *readings.values()) if each]
    if {*labels} <= {*names} or not possible:
        return labels, []
    if order or possible[0] == possible[-1]:
        return possible[0], []
    return possible[0], [
        f"The CLS label {labels[0]} is read as '{brief(possible[0][0])}', since GSEA gives the first name to the "
        f"first label that appears. GenePattern counts from 0 and would read '{brief(possible[-1][0])}'; "
        "for that, set the class order to number."
    ]
