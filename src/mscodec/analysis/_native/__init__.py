"""The loops of the analysis that numpy has no fast form of. All release the GIL."""
