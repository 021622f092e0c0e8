"""How sessions run: the one hook over every way to run a graph, and what registers with it needs."""
