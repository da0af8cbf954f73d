"""Finding the sound records of a damaged stream."""
