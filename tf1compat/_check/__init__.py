"""Silent faults in a live graph."""
