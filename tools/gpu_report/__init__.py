"""`./dev gpu-report`. docs/performance.md describes the method."""
