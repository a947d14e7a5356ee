"""Serve a world in which creatures compete for food."""

import argparse
import signal
from pathlib import Path

from footwork.cli.arguments import whole
from physanim.creatures.habitat.addresses import HOST, PORT, TOKEN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = "where the world is kept (default habitat.h5)"
    parser.add_argument("file", type=Path, nargs="?", default=Path("habitat.h5"), metavar="WORLD.h5", help=where)
    parser.add_argument("--host", default=HOST, help=f"any but loopback needs a secret in {TOKEN} (default {HOST})")
    parser.add_argument("--port", type=whole, default=PORT, help=f"0 takes any that is free (default {PORT})")


def run(args: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from locomotion.neural.training.checkpoint import deferred_interrupt
    from mocap.base.files import check_writable
    from physanim.creatures.habitat.server import Server

    check_writable(args.file)
    server = Server(args.file, args.host, args.port)
    with threadpool_limits(1), deferred_interrupt() as stop:
        signal.signal(signal.SIGTERM, lambda *_: stop.set())
        print(f"serving {len(server.habitat.listing())} creatures at {server.url}; Ctrl-C saves and stops")
        print(f"  footwork send creature.json --to {server.url}\n  footwork view {server.url}", flush=True)
        server.run(stop)
