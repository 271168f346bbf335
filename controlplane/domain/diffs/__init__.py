"""Unified diffs: `writing` makes the text that is stored, and `reading` lays that same text out for people."""
