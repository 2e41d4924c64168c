"""The outcome’s definition, and the outcomes of assessed cases."""
