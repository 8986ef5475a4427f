"""Views of a document that fit a budget: parts, outlines, sections and passages."""

from markfetch.reading.finding import excerpts

__all__ = ["excerpts"]
