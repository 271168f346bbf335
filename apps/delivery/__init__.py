"""Applying target revisions to clusters, and pruning what they no longer hold."""
