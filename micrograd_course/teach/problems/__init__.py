"""What a Worksheet asks: the givens, the lines, and the rule that each line follows."""
