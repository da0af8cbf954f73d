"""The small text files of the host's and the devices' folders, and their clocks."""
