"""Where a service takes requests, and how to send it one. All of it is read from a revision's objects."""

from controlplane.domain.endpoints.commands import Endpoint, endpoint_of

__all__ = ["Endpoint", "endpoint_of"]
