"""Plans, gates and approvals: the one way to alter a service."""
