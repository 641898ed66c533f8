"""Find which nodes, sets and modules are on, from one score for each node."""
