"""The network, in one place: every connection is resolved, checked and opened here."""
