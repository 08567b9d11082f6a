"""Kinds of model. Each gives a reducer, and turns what that gathers into a comparison of fits."""
