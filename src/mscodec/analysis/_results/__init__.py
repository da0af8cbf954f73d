"""What users get: Arrow tables, statistics and summaries."""
