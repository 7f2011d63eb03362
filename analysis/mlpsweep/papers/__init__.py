"""The two papers: which runs repeat their experiments, and how their claims are judged."""
