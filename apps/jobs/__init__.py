"""Long work, split into steps that any worker can claim and that survive a crash."""
