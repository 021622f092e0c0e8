"""Finds what old code will run into, and rewrites it. Reads the code only: neither it nor TensorFlow is run."""
