"""Figures, by matplotlib, and the plot for a terminal."""
