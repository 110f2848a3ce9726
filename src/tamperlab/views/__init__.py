"""Results laid out for reading, in forms that several outputs share."""
