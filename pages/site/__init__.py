"""The static site, and single figures, as HTML that needs no server."""
