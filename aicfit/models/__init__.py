"""The statistics: noise, families of models, criteria, intervals and tests. Start at comparison.py."""
