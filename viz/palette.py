"""The colours of every picture and plot."""

INK = "#1d2730"
MUTED = "#56616b"
LINE = "#8b949e"
BAND = "#f3f5f6"
FORWARD, FORWARD_TINT = "#00717a", "#d7f0ef"
BACKWARD, BACKWARD_TINT = "#a3142a", "#fbe1e3"
ZERO_TINT = "#e9ebed"
PARAMETER = "#fff5d9"
HIGHLIGHT = "#f0a000"
SERIES = (FORWARD, BACKWARD, "#b97a00", "#4a4aa8", "#3d7a2a", MUTED)  # for curves and classes
