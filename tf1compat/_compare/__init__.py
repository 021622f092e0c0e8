"""Records a run of the reference, follows it here, and judges the difference."""
