"""What an application marked: the host's records, the device's marks, and ranges as time."""
