"""Modelward as separate processes, driven over REST. The fault test uses it too."""

from benchmarks.rig.forms import Embedded, Production
from benchmarks.rig.product import Product

__all__ = ["Embedded", "Product", "Production"]
