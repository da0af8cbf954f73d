"""The folder of an export: whole files, one export at a time, and skipping what is done."""
