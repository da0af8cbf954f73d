"""Records as JSON Lines, and back."""
