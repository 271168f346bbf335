"""Scripts that make the demo models. Each runs once, on the Python of the server that will load its model."""
