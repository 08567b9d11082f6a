"""What the text of a cell means: numbers, dates and missing values."""
