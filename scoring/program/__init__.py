"""A card as a program: one expression tree, one evaluator, and the exact range of totals."""

from scoring.program.compile import Program, compile_card
from scoring.program.fields import BLANK, UNREADABLE, Answers, Field
from scoring.program.groups import Group

__all__ = ["BLANK", "UNREADABLE", "Answers", "Field", "Group", "Program", "compile_card"]
