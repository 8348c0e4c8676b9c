"""The 30-3-1 spam filter on the SMS Spam Collection (Almeida and Gomez Hidalgo, CC BY 4.0).

The notes name no data set, features or split, so these are a reconstruction.
"""

import argparse
import sys

import matplotlib.pyplot as plt
import numpy as np

import viz
from micrograd_course import Value, datasets, fit, grads, lecture, losses, nn, optim, predict

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", nargs="?", help="SMSSpamCollection or spam.csv (default: download)")
parser.add_argument("--message", metavar="TEXT", help="classify this text, and show why")
args = parser.parse_args()

try:
    messages, y = datasets.sms_spam(args.file)
    held_out = np.arange(len(y)) % 5 == 4
    if not held_out.any():
        raise ValueError("Every fifth message is held out, so the file needs at least five.")
    # The held-out messages have no say in the words or the scaling.
    training = [message for message, skip in zip(messages, held_out) if not skip]
    features = datasets.MessageFeatures(training, y[~held_out])
except (ImportError, OSError, ValueError) as error:
    sys.exit(f"spam.py: {error}")
X, width = features(messages), len(features.names)
train, test = (X[~held_out], y[~held_out]), (X[held_out], y[held_out])
print(f"{len(y):,} messages, {y.sum():,} of them spam; {held_out.sum():,} held out\n")

network = lecture.spam_network(width)
models = {"logistic regression": nn.MLP(width, [1], seed=0), f"{width}-3-1 network": network}
guesses = {"majority class": np.full(held_out.sum(), train[1].mean() > 0.5)}
histories = {}
for name, model in models.items():
    descent = optim.SGD(model.parameters(), lr=3)
    histories[name] = fit(model, *train, losses.binary_cross_entropy, descent, epochs=100)
    guesses[name] = predict(model, test[0])[:, 0] > 0


def percent(outcomes: np.ndarray) -> str:
    return f"{outcomes.mean():.1%}" if outcomes.size else "n/a"


spam = test[1] == 1
print(f"{'':20}{'accuracy':>10}{'precision':>11}{'recall':>8}")
for name, guess in guesses.items():
    accuracy, precision, recall = map(percent, (guess == spam, spam[guess], guess[spam]))
    print(f"{name:20}{accuracy:>10}{precision:>11}{recall:>8}")

# McNemar's test: between equal models, each disagreement is a coin toss.
linear_right, network_right = (guesses[name] == spam for name in models)
wins, defeats = np.sum(network_right & ~linear_right), np.sum(linear_right & ~network_right)
if abs(wins - defeats) <= 2 * np.sqrt(wins + defeats):
    verdict = "The two models tie"
else:
    verdict = "The network wins" if wins > defeats else "Logistic regression wins"
print(
    f"\n{verdict}: of the {wins + defeats} messages on which they differ, the network gets {wins}."
)

if args.message is not None:
    row = features([args.message])[0]
    inputs = [Value(number) for number in row]
    logit = network(inputs)
    logit.backward()
    print(f"\nYour message is {'spam' if logit > 0 else 'not spam'}: p = {logit.sigmoid():.3f}")
    print("What drove it (the logit's gradient times the feature's distance from the mean):")
    pushes, counts = grads(inputs) * row, features.counts([args.message])[0]
    for i in np.argsort(-np.abs(pushes))[:5]:
        way = "toward spam" if pushes[i] > 0 else "away from spam"
        print(f"  {features.names[i]:>12} = {counts[i]:<4g}{pushes[i]:+9.2g}  {way}")

figure, ax = plt.subplots(layout="constrained")
viz.plot_loss(histories, ax).set(title="Training the spam filters")
figure.savefig("spam.png")
print("\nWrote spam.png")
