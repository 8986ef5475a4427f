"""Views of a whole document that fit a budget."""
