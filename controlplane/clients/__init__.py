"""The network: Kubernetes and Prometheus. No Django, and a time-out on every call."""
