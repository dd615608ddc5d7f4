"""What a rule runs: load, call one function, save, record the status."""
