"""Turning approved items into target revisions, and following what comes of them."""
