"""Finding a site's pages: its own lists, then its links."""
