"""From a path to the captures below it, and the files that belong to each."""
