"""The records that a device writes, and the chips that differ in them."""
