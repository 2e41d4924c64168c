"""The mathematics of expert panels: which items belong, how many points, and where the cut-offs lie."""
