"""The parts of the Excel calculator: its formulas, its front sheet, and the seal that shows an edit."""
