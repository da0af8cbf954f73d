"""What a device's records say: tasks, batches, steps and its clock."""
