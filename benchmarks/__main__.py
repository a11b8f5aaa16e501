import argparse
import platform

import torch

from benchmarks import agreement, engines, serving
from benchmarks.full_size import model_folder

PARTS = ("engines", "serving", "agreement")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--rows", type=int, default=500, help="rows in the batch comparison")
    arguments = parser.parse_args()
    parts = arguments.only or PARTS

    folder, is_real = model_folder()
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else platform.machine()
    weights = "SeqGPT-560M" if is_real else "random weights of SeqGPT-560M's shape"
    print(f"{weights}; {device}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    if "engines" in parts:
        engines.run(folder, is_real, arguments.rows)
    if "serving" in parts:
        serving.run(folder)
    if "agreement" in parts:
        agreement.run(folder, is_real)


if __name__ == "__main__":
    main()
