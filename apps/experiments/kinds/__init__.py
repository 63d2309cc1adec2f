"""One module for each kind of experiment. Any module here is found by itself."""
