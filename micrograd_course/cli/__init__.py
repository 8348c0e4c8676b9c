"""The micrograd-course command. It alone imports viz, and nothing imports it."""
