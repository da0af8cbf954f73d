"""Making a new capture."""
