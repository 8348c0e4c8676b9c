"""Readers of the graph that show the working: explanations, routes, worksheets and exercises."""
