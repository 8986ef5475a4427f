"""The host's side of search: choosing a backend, merging and citing results, and reading their pages."""
