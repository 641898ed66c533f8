"""Readers for users' files. Each takes a path or a binary file, and raises ValueError for what it cannot read."""

from sparsecore.io.graphs import read_graph
from sparsecore.io.images import read_image

__all__ = ["read_graph", "read_image"]
