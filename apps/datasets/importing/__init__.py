"""From what a user handed over to stored, labelled clips."""
