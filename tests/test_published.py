"""Examples that other people worked and printed. One unit in the last place is allowed."""

from decimal import Decimal

import pytest

from micrograd_course import Value

# credit: (inputs, steps, printed values, printed gradients of the last step)
EXAMPLES = {
    "Matt Mazur, A Step by Step Backpropagation Example (2015)": (
        "i1=.05 i2=.1 w1=.15 w2=.2 w3=.25 w4=.3 b1=.35 w5=.4 w6=.45 w7=.5 w8=.55 b2=.6 "
        "t1=.01 t2=.99",
        "n1=w1*i1+w2*i2+b1 h1=n1.sigmoid() h2=(w3*i1+w4*i2+b1).sigmoid() m1=w5*h1+w6*h2+b2 "
        "o1=m1.sigmoid() o2=(w7*h1+w8*h2+b2).sigmoid() E1=(t1-o1)**2/2 E2=(t2-o2)**2/2 E=E1+E2",
        "n1=0.3775 h1=0.593269992 h2=0.596884378 m1=1.105905967 o1=0.75136507 o2=0.772928465 "
        "E1=0.274811083 E2=0.023560026 E=0.298371109",
        "o1=0.74136507 m1=0.138498562 w5=0.082167041 h1=0.036350306 w1=0.000438568",
    ),
    "Stanford CS231n notes, the sigmoid circuit": (
        "w0=2 x0=-1 w1=-3 x1=-2 w2=-3",
        "p0=w0*x0 p1=w1*x1 s=p0+p1 z=s+w2 n=-z e=n.exp() d=e+1 f=1/d",
        "p0=-2.00 p1=6.00 s=4.00 z=1.00 n=-1.00 e=0.37 d=1.37 f=0.73",
        "d=-0.53 e=-0.53 n=-0.20 z=0.20 s=0.20 p0=0.20 p1=0.20 w0=-0.20 x0=0.39 w1=-0.39 x1=-0.59 "
        "w2=0.20",
    ),
    "Christopher Olah, Calculus on Computational Graphs (2015)": (
        "a=2 b=1",
        "c=a+b d=b+1 e=c*d",
        "e=6.0",
        "c=2.0 d=3.0 a=2.0 b=5.0",
    ),
    "Andrej Karpathy, micrograd's README": (
        "a=-4 b=2",
        "c=2*(2*(a+b)+1)+1-a d=4*(3*(a*b+b**3)+(a+b).relu())+(b-a).relu() f=(c-d)**2 g=f/2+10/f",
        "g=24.7041",
        "a=138.8338 b=645.5773",
    ),
    "Andrej Karpathy, Zero to Hero, lecture 1": (
        "x1=2 x2=0 w1=-3 w2=1 b=6.8813735870195432",
        "p1=x1*w1 p2=x2*w2 s=p1+p2 n=s+b o=n.tanh()",
        "p1=-6.0000 p2=0.0000 s=-6.0000 n=0.8814 o=0.7071",
        "n=0.5000 b=0.5000 s=0.5000 p1=0.5000 p2=0.5000 x1=-1.5000 w1=1.0000 x2=0.5000 w2=0.0000",
    ),
    "Baydin, Pearlmutter, Radul and Siskind, JMLR 18(153), tables 2 and 3": (
        "x1=2 x2=5",
        "v1=x1.log() v2=x1*x2 v3=x2.sin() v4=v1+v2 y=v4-v3",
        "v1=0.693 v2=10.0 v3=-0.959 v4=10.693 y=11.652",
        "v4=1.0 v3=-1.0 v2=1.0 v1=1.0 x1=5.5 x2=1.716",
    ),
}


def pairs(text):
    return [item.split("=") for item in text.split()]


@pytest.mark.parametrize("credit", EXAMPLES)
def test_published_numbers(credit):
    inputs, steps, printed_values, printed_gradients = map(pairs, EXAMPLES[credit])
    nodes = {name: Value(float(number)) for name, number in inputs}
    for name, formula in steps:
        nodes[name] = eval(formula, {}, nodes)
    nodes[steps[-1][0]].backward()
    for field, printed in [("data", printed_values), ("grad", printed_gradients)]:
        for name, number in printed:
            unit = 10.0 ** Decimal(number).as_tuple().exponent
            assert getattr(nodes[name], field) == pytest.approx(float(number), abs=unit), name
