"""The host's side of search: choosing a backend, and merging and citing its results."""
