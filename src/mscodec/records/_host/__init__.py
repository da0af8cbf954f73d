"""The records that the host writes, by topic, and the enumerations of their fields."""
