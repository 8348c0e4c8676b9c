"""Check an engine that a student wrote, and name its bugs."""
