"""Speed and accuracy, each as a ratio to a peer or baseline in the same run: `python -m benchmarks.NAME`."""
