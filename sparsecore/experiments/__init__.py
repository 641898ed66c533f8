"""The papers' problems and protocols."""

__all__: list[str] = []
