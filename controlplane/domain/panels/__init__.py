"""What is charted for each runtime, the PromQL behind it, and what the answers mean."""
