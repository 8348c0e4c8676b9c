"""The lecture's hand calculation: the engine beside NumPy, the picture, and one descent step."""

import numpy as np

import viz
from micrograd_course import grads, lecture, losses, optim, values

LEARNING_RATE = 0.05  # try 0.01, 0.1 and 0.5

net = lecture.worked_example()
net.loss.backward()

# The same two passes in the lecture's matrix view.
x, y, W1, b1, w2, b2 = map(values, (net.x, net.y, net.W1, net.b1, net.w2, net.b2))
z = W1 @ x + b1
h = np.maximum(z, 0)
y_hat = w2 @ h + b2
dy_hat = 2 * (y_hat - y)
dz = dy_hat * w2 * (z > 0)

table = {
    "z": (values(net.z), z),
    "h": (values(net.h), h),
    "y_hat": (values(net.y_hat), y_hat),
    "L": (values(net.loss), (y_hat - y) ** 2),
    "dL/dw2": (grads(net.w2), dy_hat * h),
    "dL/db2": (grads(net.b2), dy_hat),
    "dL/dW1": (grads(net.W1), np.outer(dz, x)),
    "dL/db1": (grads(net.b1), dz),
    "dL/dx": (grads(net.x), W1.T @ dz),
}
print(f"{'':8}{'engine':28}NumPy")
for name, (ours, theirs) in table.items():
    print(f"{name:8}{ours.tolist()!s:28}{(theirs + 0.0).tolist()}")  # + 0.0 turns -0.0 into 0.0

viz.draw(net.loss).save("worked_example.svg")

optim.SGD(net.model.parameters(), lr=LEARNING_RATE).step()
new_loss = losses.squared_error(net.model(x), net.y).data
print(
    f"\nOne step at rate {LEARNING_RATE} takes the loss from {net.loss.data:g} to {new_loss:.4g}."
)
print("Wrote worked_example.svg")
