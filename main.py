"""Runs Earshot from a checkout; an installed copy has the `earshot` command instead."""

from bot.cli import main

if __name__ == "__main__":
    main()
