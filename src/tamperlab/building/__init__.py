"""From papers to items."""
