"""Amounts of money in text."""

from decimal import Decimal


def dollars(amount: float) -> str:
    """Whole cents, and below a dollar up to three significant digits."""
    rounded = Decimal(f"{amount:.3g}")
    return f"${amount:,.2f}" if amount >= 1 or rounded == round(rounded, 2) else f"${rounded:f}"
