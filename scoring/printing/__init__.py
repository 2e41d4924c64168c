"""PDF documents: the one Typst renderer and the house style that its templates share."""

from scoring.printing.render import render_pdf

__all__ = ["render_pdf"]
