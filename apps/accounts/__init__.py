"""Sign-in, tokens, ownership and sharing."""
