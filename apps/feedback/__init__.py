"""What listeners say of a model's answers: receiving it, reviewing it and learning from it."""
