"""Moving bodies: one `Motion` shape, and the readers that produce it."""
