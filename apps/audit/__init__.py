"""The append-only record of every write."""
