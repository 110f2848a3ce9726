"""What would let a judge score on a set without judging it."""
