"""Reads that span the other apps. It stores nothing."""
