"""The device's tasks joined to their launches, and described."""
