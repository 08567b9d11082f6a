"""Linear regressions on sets of terms, each of which is a number or a category."""
