"""A whole class: roster in, gradebook out.

`handout.assign` reads a roster and fills the folder that `assignment.py` describes.
`handback.mark` is the other half: `submissions.py` collects the answers, `grading.py` marks them,
and `reports.py` words the gradebook, the feedback and the summary.
"""
