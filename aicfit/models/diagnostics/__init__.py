"""What shows whether a fit is good. Each takes a further pass over the rows, which a result keeps or can read again."""
