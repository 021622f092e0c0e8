"""What a graph does: its kinds of op, reads and writes, races, and training steps."""
