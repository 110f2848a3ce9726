"""Pure statistics: numbers in, estimates out."""
