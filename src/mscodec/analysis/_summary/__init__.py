"""Where the time went, in one capture and across ranks."""
