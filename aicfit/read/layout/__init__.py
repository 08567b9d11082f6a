"""Where the table is in a text file, and how it divides into cells. Start at infer.py."""
