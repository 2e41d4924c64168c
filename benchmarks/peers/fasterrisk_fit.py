"""Runs in FasterRisk's own environment: FILE K. Prints the fit's seconds and mean training loss as JSON."""

import json
import sys
import time

import numpy as np
from fasterrisk.fasterrisk import RiskScoreOptimizer

cases = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
x, y = cases[:, 1:], 2 * cases[:, 0] - 1
began = time.perf_counter()
optimiser = RiskScoreOptimizer(X=x, y=y, k=int(sys.argv[2]), lb=-5, ub=5)
optimiser.optimize()
multiplier, intercept, points = optimiser.get_models(0)
seconds = time.perf_counter() - began
loss = np.logaddexp(0, -y * (intercept + x @ points) / multiplier).mean()
print(json.dumps({"seconds": seconds, "loss": loss}))
