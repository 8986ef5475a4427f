"""HTML as a tree: parsing, cleaning, metadata and writing, shared by every HTML extractor."""
