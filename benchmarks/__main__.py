import argparse
import platform

PARTS = ("engines", "serving", "agreement", "files", "translation", "cluster")


def main():
    # Imported here, because each measured process imports this module and should stay small.
    import torch

    from benchmarks import agreement, cluster, engines, files, serving, translation
    from benchmarks.full_size import model_folder

    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--rows", type=int, default=500, help="rows in the batch comparison")
    arguments = parser.parse_args()

    folder, is_real = model_folder()
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else platform.machine()
    weights = "SeqGPT-560M" if is_real else "random weights of SeqGPT-560M's shape"
    print(f"{weights}; {device}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    parts = {
        "engines": lambda: engines.run(folder, is_real, arguments.rows),
        "serving": lambda: serving.run(folder),
        "agreement": lambda: agreement.run(folder, is_real),
        "files": files.run,
        "translation": translation.run,
        "cluster": lambda: cluster.run(folder),
    }
    for name in arguments.only or PARTS:
        parts[name]()


if __name__ == "__main__":
    main()
