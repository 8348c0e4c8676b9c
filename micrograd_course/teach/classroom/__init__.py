"""A whole class: roster in, gradebook out.

`handout.assign` reads a roster and fills the folder that `assignment.py` describes.
`submissions.py` collects the answers, `grading.py` marks them, and `reports.py` writes the
gradebook, the feedback and the summary.
"""
