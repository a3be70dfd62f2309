"""Benchmarks. Each runs as `./run_bot.sh bench NAME ...`, and takes the path of its data."""
