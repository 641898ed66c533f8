"""Say what a file is, when it was given in place of something else."""

import re

_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP": "This is a picture, not text.",
    rb"RIFF....AVI |....ftyp|\x1aE\xdf\xa3": "This is a video, not text.",
    rb"%PDF-": "This is a PDF document, not plain text.",
    rb"PK\x03\x04": "This is a workbook or a zip archive, not plain text; save or unpack it as text.",
    rb"\xd0\xcf\x11\xe0": "This is an old Excel or Word file; save it as xlsx or CSV.",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "This is a compressed file, not plain text; unpack it first.",
    rb"\x89HDF": "This is an HDF5 file, such as an h5ad; export the table as CSV.",
}
GENE_SETS, NETWORK, EXPRESSION, CLASSES = (
    "This looks like gene sets, which go with the groups.",
    "This is a network, which goes with the groups.",
    "This is a GCT table of samples, which goes with the data to fit.",
    "This is a CLS file, which holds the classes of a GCT table.",
)


def binary_kind(content: bytes) -> str | None:
    return next((sentence for start, sentence in _SIGNATURES.items() if re.match(start, content[:16], re.DOTALL)), None)


def text_kind(text: str, suffix: str) -> str | None:
    """One of the four sentences, for a format that announces itself."""
    lines = [line.rstrip().split("\t") for line in text[:200_000].splitlines()[:20] if line.strip()]
    has_descriptions = all(len(cells) > 2 and cells[1].lower().startswith(("na", "http")) for cells in lines)
    if suffix in (".gmt", ".gmx") or (has_descriptions and len({len(cells) for cells in lines}) > 2):
        return GENE_SETS
    if re.match(r"\s*#1\.[23]\s", text[:50]):
        return EXPRESSION
    if re.match(r"\s*\d+\s+\d+\s+1\s*\n#", text[:50]) and len(lines) == 3:
        return CLASSES
    is_network = re.search(r"<graphml|^\s*\*vertices\b|^\s*graph\s*\[", text[:2000], re.IGNORECASE | re.MULTILINE)
    return NETWORK if is_network else None


def refuse_misplaced(text: str, suffix: str, *allowed: str) -> None:
    if (kind := text_kind(text, suffix)) and kind not in allowed:
        raise ValueError(kind)
