"""How well a card predicts outcomes: the figures, and the report that explains them."""
