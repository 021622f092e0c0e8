"""Loads what TensorFlow 1.15 has stored: checkpoints, meta graphs, frozen graphs and SavedModels."""
