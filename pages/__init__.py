"""One short script per page: read the controls into Settings, and show the view."""
