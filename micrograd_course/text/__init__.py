"""Writing: numbers and labels, formulas, their spelling in each format, and whole documents."""
