"""Coverage-guided fuzzing. Run it with `make fuzz`."""
