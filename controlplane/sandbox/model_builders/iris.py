"""Trains a scikit-learn classifier on the iris flowers and saves it under the folder given as the argument."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    # Importing MLServer once compiles its modules, which every pod would otherwise do at its first start.
    warm_up = subprocess.Popen([sys.executable, "-I", "-c", "import mlserver.cli"])

    import joblib
    from sklearn.datasets import load_iris
    from sklearn.linear_model import LogisticRegression

    folder = Path(sys.argv[1]) / "iris"
    folder.mkdir(parents=True)
    joblib.dump(LogisticRegression(max_iter=1000).fit(*load_iris(return_X_y=True)), folder / "model.joblib")
    sys.exit(warm_up.wait())
