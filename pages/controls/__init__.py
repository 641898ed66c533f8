"""The controls that pages share. Their keys, labels and defaults appear in links, so they are public."""
