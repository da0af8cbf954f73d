"""What the host's records say: spans, and all that is attached to them."""
