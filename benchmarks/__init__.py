"""askwise beside its peers. `make bench` runs all of it; docs/benchmarks.md explains the figures."""
