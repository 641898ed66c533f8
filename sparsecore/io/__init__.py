"""Readers for users' files. Each takes a path or a binary file, and raises ValueError for what it cannot read."""

from sparsecore.io.graphs import read_graph
from sparsecore.io.groups import read_groups
from sparsecore.io.images import read_image
from sparsecore.io.scores import read_scores
from sparsecore.io.tables import read_table

__all__ = ["read_graph", "read_groups", "read_image", "read_scores", "read_table"]
