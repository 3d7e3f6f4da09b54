"""Benchmarks. Each module with a `run(bench)` is one; `make bench ARGS=--help` lists them."""
