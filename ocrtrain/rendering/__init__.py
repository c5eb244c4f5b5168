"""From text and fonts to line images."""
