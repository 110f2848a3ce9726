"""From papers to items, and from items to a release."""
