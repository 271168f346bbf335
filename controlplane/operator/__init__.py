"""The controller of ModelServiceConfig resources. It needs a cluster, and no database."""
