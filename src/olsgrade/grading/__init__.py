"""The engine: suites, cases, verdicts and explanations for one notebook. Knows no least squares."""
