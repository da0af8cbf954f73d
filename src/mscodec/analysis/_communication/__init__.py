"""Collectives, and how far computation overlaps them."""
