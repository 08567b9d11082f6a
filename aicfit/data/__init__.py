"""Sources to numeric blocks, the fold over them, and saved models."""
