"""The public library: one function for each command."""
