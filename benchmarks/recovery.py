"""The pace of training on the paper's beam: python benchmarks/recovery.py training [--minutes 0.5] [--device D]"""

import argparse

from timing.beam import TRAINABLE

import femload

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["training"])
    parser.add_argument("--minutes", type=float, default=0.5, help="of each training")
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    for family in ("sine", "impact", "random"):
        network = femload.train(femload.build_model(TRAINABLE), family, minutes=args.minutes, device=args.device)
        print(family, *network.history, {name: round(value, 2) for name, value in network.scores.items()}, flush=True)
