"""What the experiments on single performances share: their player, motifs, exports and deposit."""
