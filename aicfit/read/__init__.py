"""Files, pipes and frames as rows of numbers that know their place. Start at dataset.py."""
