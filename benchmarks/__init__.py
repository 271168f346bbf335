"""`./run bench`: each figure beside its baseline, on the sandbox's real parts."""
