"""The stand-in for a kubelet: the one part of a sandbox cluster that is not the real thing."""
