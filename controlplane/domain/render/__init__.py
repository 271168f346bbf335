"""Turns a document into Kubernetes objects: a pure function of it, a preset, a version of the defaults and a place."""

from controlplane.domain.render.service import render

__all__ = ["render"]
