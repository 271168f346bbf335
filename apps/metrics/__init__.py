"""Panels from Prometheus."""
