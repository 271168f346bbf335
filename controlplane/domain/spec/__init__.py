"""The document's schema: the one source of validation, the JSON Schema and the reference page."""
