"""PDF layout: from placed words and drawn lines to headings, paragraphs, lists and tables."""
