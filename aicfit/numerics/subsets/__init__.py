"""Searches among the subsets of a regression's terms, on its triangular factor alone."""
