"""Collectives, and how far computation hides them."""
