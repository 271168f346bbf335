"""Editing a document through a form. Its text stays the only copy: the form reads it, and writes back what changed."""
