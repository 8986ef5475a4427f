"""Plugins that render pages in a browser, and recognise bot walls."""
