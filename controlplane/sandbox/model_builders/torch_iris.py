"""Packs a TorchServe model archive that tells the iris species by the nearest mean flower."""

import subprocess
import sys
import tempfile
from pathlib import Path

HANDLER = """
import torch

SPECIES = ("setosa", "versicolor", "virginica")
MEANS = torch.tensor([[5.01, 3.43, 1.46, 0.25], [5.94, 2.77, 4.26, 1.33], [6.59, 2.97, 5.55, 2.03]])


def handle(requests, context):
    if requests is None:
        return None
    flowers = torch.tensor([request["body"]["flower"] for request in requests], dtype=torch.float32)
    return [{"species": SPECIES[nearest]} for nearest in torch.cdist(flowers, MEANS).argmin(dim=1)]
"""

if __name__ == "__main__":
    store = Path(sys.argv[1]) / "torchserve"
    store.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        handler = Path(scratch) / "iris_handler.py"
        handler.write_text(HANDLER)
        archiver = Path(sys.executable).with_name("torch-model-archiver")
        options = ["--model-name=iris", "--version=1.0", f"--handler={handler}", f"--export-path={store}"]
        subprocess.run([archiver, *options], check=True)
