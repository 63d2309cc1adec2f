"""One module for each medium that can be recognised. Any module here is found by itself."""
