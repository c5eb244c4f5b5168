"""The correction page: a server for one line folder. The page itself is in static/."""
