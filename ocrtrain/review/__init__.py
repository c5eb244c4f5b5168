"""The correction page: a server for one line folder, and in static/ the page that it serves."""
