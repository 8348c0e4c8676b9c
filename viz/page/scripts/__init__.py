"""The page's JavaScript. No derivative rule is written in it: those come as instructions.

The numbers    interpreter, operation, graph, strongest, timeline
The formulas   numbers, formulas, mathml, equations, lines, routes
The screen     dom, shapes, picture, camera, spotlight, gestures, choosing, working
Taking part    guess, descent, curve, fields, live
Together       player, keys, main
"""
