"""Judging a new revision by its metrics: what is demanded, what is asked of Prometheus, and the verdict."""
