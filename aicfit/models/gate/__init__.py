"""The tests behind `check`, for all groups at once. Start at evidence.py, and then verdicts.py."""
