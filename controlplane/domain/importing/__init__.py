"""Finding the model servers that already run, and taking them over as they are."""
