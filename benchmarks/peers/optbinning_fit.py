"""Runs in OptBinning's own environment: a JSON list of jobs. Prints each fit's seconds and held-out AUC."""

import json
import sys
import time
import warnings

import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

warnings.simplefilter("ignore")
results = []
for job in json.loads(sys.argv[1]):
    train = pd.read_csv(job["train"])
    y = train.pop("outcome")
    began = time.perf_counter()
    process = BinningProcess(list(train.columns), categorical_variables=job["categories"])
    card = Scorecard(process, LogisticRegression(max_iter=1000))
    # By default it would give blanks no weight of evidence.
    card.fit(train, y, metric_missing="empirical")
    seconds = time.perf_counter() - began
    del train
    test = pd.read_csv(job["test"])
    y = test.pop("outcome")
    results.append({"seconds": seconds, "auc": roc_auc_score(y, card.predict_proba(test)[:, 1])})
print(json.dumps(results))
