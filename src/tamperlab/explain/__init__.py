"""A model's grades of judges' rationales."""
