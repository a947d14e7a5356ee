"""Download a public set of locomotion clips. Run it again to resume."""

import argparse
import sys
from pathlib import Path

from mocap.base.errors import FootworkError, at, say

CMU_ADDRESS = "https://raw.githubusercontent.com/una-dinosauria/cmu-mocap/09a07f54f3bbb58797325f009282d0b2048a2871/data"
CMU_TERMS = (
    "Free to use, in commercial products too; the data itself may not be resold. Credit it with:\n"
    '"The data used in this project was obtained from mocap.cs.cmu.edu. '
    'The database was created with funding from NSF EIA-0196217."'
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data_set", choices=["cmu"], help="cmu: walks, runs, turns and sidesteps, as BVH")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, default=Path("data/cmu"), help="default: data/cmu")
    parser.add_argument("--mirror", metavar="URL", default=CMU_ADDRESS, help="another address for 007/07_01.bvh etc.")


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from footwork.clips import download

    if not args.mirror.lower().startswith(("http://", "https://")):
        raise FootworkError(f"--mirror needs an http:// or https:// address, not {args.mirror!r}")
    if args.output.exists() and not args.output.is_dir():
        raise FootworkError(at(args.output, "is a file; name a folder to download into"))
    args.output.mkdir(parents=True, exist_ok=True)
    entries = download.manifest(args.data_set)
    new = failed = 0
    with tqdm(entries, desc="fetch", unit="clip", disable=None, leave=False) as progress:
        for entry in progress:
            try:
                new += download.fetch(entry, args.mirror, args.output)
            except download.Unreachable:
                raise
            except FootworkError as error:
                tqdm.write(f"footwork: warning: {error}", file=sys.stderr)
                failed += 1
    say(f"{args.output}: {new} clips downloaded, {len(entries) - new - failed} already there")
    print(CMU_TERMS)
    if failed:
        raise FootworkError(f"{failed} of {len(entries)} clips could not be fetched; run again to retry only those")
