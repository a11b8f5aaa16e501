import argparse

from benchmarks.report import cpu_name

PARTS = (
    "engines",
    "backends",
    "serving",
    "busy",
    "agreement",
    "files",
    "scans",
    "translation",
    "cluster",
)


def main():
    # Imported here, because each measured process imports this module and should stay small.
    import torch

    from benchmarks import (
        agreement,
        backends,
        busy,
        cluster,
        engines,
        files,
        scans,
        serving,
        translation,
    )
    from benchmarks.full_size import model_folder
    from seqgpt.loading.options import FALLBACK_MODEL

    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--rows", type=int, default=500, help="rows in the batch comparison")
    parser.add_argument("--receipts", help="JSON Lines with `text` and `values`, to print and read")
    arguments = parser.parse_args()

    wanted = arguments.only or PARTS
    needs_network = {"engines", "serving", "busy", "agreement", "cluster"}.intersection(wanted)
    folder, is_real = model_folder() if needs_network else (None, False)
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else cpu_name()
    weights = "SeqGPT-560M" if is_real else "random weights of SeqGPT-560M's shape"
    print(f"{device}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    if folder:
        print(f"Unless a table names its model: {weights}")
    parts = {
        "engines": lambda: engines.run(folder, is_real, arguments.rows),
        "backends": backends.run,
        "serving": lambda: serving.run(folder),
        "busy": lambda: (busy.run(folder, weights), busy.run(FALLBACK_MODEL, FALLBACK_MODEL)),
        "agreement": lambda: agreement.run(folder, is_real),
        "files": files.run,
        "scans": lambda: scans.run(arguments.receipts),
        "translation": translation.run,
        "cluster": lambda: cluster.run(folder),
    }
    for name in wanted:
        parts[name]()


if __name__ == "__main__":
    main()
