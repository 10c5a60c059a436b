"""`./dev bench`. docs/performance.md describes the method."""
