"""Layouts: each gives the boxes and arrows of a scene their places."""
