"""Curves as rows of styled cells."""
