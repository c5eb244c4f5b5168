"""One module per command, found by its name: parse, call one function, print."""
