"""From a request to a document: `loading` drives the stages, and `cascade` gives each plugin its turn."""
