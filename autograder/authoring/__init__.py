"""An instructor's tools: start an assignment, prove it fair and strong, and release it."""
