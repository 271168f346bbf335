"""Services, their revisions, presets, and the status row that lists read."""
