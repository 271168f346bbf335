"""Clusters, environments and the namespaces granted to teams."""
