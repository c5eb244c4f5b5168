"""What a run leaves on disk. Each listener learns all that it needs from the events."""
