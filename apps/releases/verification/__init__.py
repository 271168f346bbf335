"""Following a landed item to its verdict: `phases` in the sweep, `looks` in tasks, and `verdicts` under the lock."""
