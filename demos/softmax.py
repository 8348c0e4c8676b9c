"""With softmax and cross-entropy, the gradient at the logits is p - y."""

import numpy as np

import viz
from micrograd_course import Value, grads, losses, values

LOGITS, TRUE_CLASS = [2.0, -1.0, 0.5], 2

# The long way, from exp, / and log: nothing here tells the engine the answer.
z = [Value(number, label=f"z_{{{i}}}") for i, number in enumerate(LOGITS)]
exps = [logit.exp() for logit in z]
total = sum(exps[1:], exps[0])
loss = -(exps[TRUE_CLASS] / total).log()
loss.backward()

# The short way: one node, which cannot overflow.
logits = [Value(number) for number in LOGITS]
losses.cross_entropy(logits, TRUE_CLASS).backward()

p = values(losses.softmax(LOGITS))
y = np.eye(len(LOGITS))[TRUE_CLASS]
for name, row in [
    ("p", p),
    ("y", y),
    ("p - y", p - y),
    ("the long way", grads(z)),
    ("cross_entropy", grads(logits)),
]:
    print(f"{name:14}", *(f"{number:9.5f}" for number in row))

viz.draw(loss, title="Softmax and cross-entropy: each logit gets p − y").save("softmax.svg")
print("Wrote softmax.svg")
