"""One file for each kind of result: what its report holds. Views compute no statistics."""
