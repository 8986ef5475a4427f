"""The operations that the doors offer."""
