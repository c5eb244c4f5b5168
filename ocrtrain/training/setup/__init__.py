"""Sets a run up, in one direction: options, then inputs, then a plan."""
