"""The REST API. One module of `routes` for each resource."""
