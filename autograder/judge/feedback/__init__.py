"""What is worked out once the verdicts are in. Nothing here may change a score."""
