"""The parts of survey_drift.py. They run on TensorFlow 1.15 too, where nothing of tf1compat is imported."""
