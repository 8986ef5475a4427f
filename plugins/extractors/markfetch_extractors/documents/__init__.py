"""What the document extractors share. Each module imports its library only when it is called."""
