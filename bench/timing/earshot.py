"""`earshot`, for which the only site on the internet is the stand-in at site.test."""

from functools import partial

import bot.app
from bot import cli
from bot.net.http import Http
from tests.loopback.web import Names

if __name__ == "__main__":
    bot.app.Http = partial(Http, Names({"site.test": "127.0.0.1"}), allows=lambda address: str(address) == "127.0.0.1")
    cli.main()
