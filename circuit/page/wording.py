"""Numbers as verdicts and tables print them."""

import math


def format_p(p: float) -> str:
    """A p value to two significant digits, or to more where rounding would carry it across 0.05."""
    if math.isnan(p):
        return "–"
    if p < 1e-4:
        return "< 0.0001"
    return next(text for digits in range(2, 18) if (float(text := f"{p:#.{digits}g}") <= 0.05) == (p <= 0.05))


def p_text(p: float) -> str:
    text = format_p(p)
    return (f"p {text}" if text.startswith("<") else f"p = {text}").replace(" ", "\N{NO-BREAK SPACE}")


def signed(value: float, style: str) -> str:
    """With a plus or a true minus sign."""
    return f"{value:+z{style}}".replace("-", "−")
