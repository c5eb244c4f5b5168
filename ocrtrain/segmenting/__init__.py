"""From a scan to a `Page`: finding its lines, and mending them."""
