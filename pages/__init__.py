"""One short script per page: read the controls, call sparsecore, show the figures."""
