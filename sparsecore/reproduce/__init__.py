"""The papers' experiments under their own protocols, the results they gave, and the verdicts on them."""
