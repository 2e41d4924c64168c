"""New risk links and new points from outcomes."""
