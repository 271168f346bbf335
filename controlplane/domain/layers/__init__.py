"""Merges runtime defaults, preset, document and overrides, and remembers which of them set each value."""
