"""Watching clusters for drift and health."""
