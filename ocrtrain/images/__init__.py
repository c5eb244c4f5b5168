"""Loading, preparing and augmenting line images."""
