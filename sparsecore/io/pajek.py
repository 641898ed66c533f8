"""Pajek .net files. networkx cannot read those that leave out the vertex lines, which the format allows."""

import re

from sparsecore.io.source import brief

_FIELD = re.compile(r'"([^"]*)"|(\S+)')


def parse_pajek(text: str, max_nodes: int) -> tuple[dict[int, str], list[tuple[int, int]]]:
    """The label of each vertex number, and the edges."""
    labels: dict[int, str] = {}
    edges: list[tuple[int, int]] = []
    section, cell, n_first = "", 0, 0  # a two-mode network has this many vertices in its first mode

    def vertex(field: str) -> int:
        if abs(int(field)) not in labels:
            raise ValueError
        return abs(int(field))

    for number, line in enumerate(text.splitlines(), 1):
        fields = [quoted or bare for quoted, bare in _FIELD.findall(line)]
        if not fields or fields[0].startswith(("%", "#")):
            continue
        try:
            if fields[0].startswith("*"):
                section, cell = fields[0].lower(), 0
                # A project file repeats the keyword for its partitions and vectors.
                if section == "*vertices" and labels:
                    break
                if section == "*vertices":
                    if int(fields[1]) > max_nodes:
                        raise OverflowError
                    labels = {node: str(node) for node in range(1, int(fields[1]) + 1)}
                    n_first = int(fields[2]) if len(fields) > 2 and fields[2].isdecimal() else 0
            elif section == "*vertices":
                labels[vertex(fields[0])] = fields[1] if len(fields) > 1 else fields[0]
            elif section in ("*edges", "*arcs"):
                edges.append((vertex(fields[0]), vertex(fields[1])))
            elif section in ("*edgeslist", "*arcslist"):
                edges += [(vertex(fields[0]), vertex(other)) for other in fields[1:]]
            elif section == "*matrix":
                # A two-mode matrix has a row for each vertex of the first mode, and a column for each of the rest.
                places = (divmod(cell + k, len(labels) - n_first) for k, weight in enumerate(fields) if float(weight))
                edges += [(vertex(str(row + 1)), vertex(str(n_first + column + 1))) for row, column in places]
                cell += len(fields)
        except OverflowError:
            raise ValueError(f"The Pajek file declares more than the limit of {max_nodes:,} vertices.") from None
        except (IndexError, ValueError, ZeroDivisionError):
            numbers = f"vertex numbers from 1 to {len(labels)}" if labels else "the number of vertices"
            raise ValueError(
                f"Line {number} of the Pajek file should give {numbers}, but reads '{brief(line)}'."
            ) from None
    return labels, edges
