"""The dictionaries, which give hashes and types their names."""
