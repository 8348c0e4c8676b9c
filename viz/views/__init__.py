"""Views: each turns a graph into a scene of boxes and arrows."""
