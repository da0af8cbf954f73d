"""From a declaration to a class: checks, the registry, decoding, columns and JSON."""
