"""ModelServiceConfig as a Kubernetes resource: its definition, the objects that it stands for, and its status."""
