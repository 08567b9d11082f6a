"""A pass over a dataset: reducers, their groups, threads and the cluster. Start at run.py."""
