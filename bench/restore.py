"""Times a backup and its restore, on a copy of an archive that `bench scale` has made."""

import argparse
import asyncio
from pathlib import Path

from bench.scale_data import earshot
from bench.timing.server import copy_of, live_in
from bot.settings import Settings
from bot.storage.database import open_database


async def prepare(data_dir: Path) -> None:
    async with open_database(Settings(data_dir=data_dir, database_url=None)) as db:
        await live_in(db)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=int, help="the archive's size")
    with copy_of(parser.parse_args().messages) as data_dir:
        asyncio.run(prepare(data_dir))
        made = earshot(data_dir, "backup")
        size = sum(path.stat().st_size for path in (data_dir / "backups").glob("*.backup"))
        print(f"Backup: {made.seconds:.0f} s, {size / 1e6:.0f} MB, in {made.megabytes:.0f} MB of memory")
        restored = earshot(data_dir, "restore", "--replace")
        print(f"Restore: {restored.seconds:.0f} s, in {restored.megabytes:.0f} MB of memory")


if __name__ == "__main__":
    main()
