"""Figures for publication, each drawn from a table that lies beside it."""
