"""The network under OpenVINO and ONNX Runtime, as a careful user would set it up.

A label takes one pass and only its own rows of the output layer. An extraction is greedy, with a
cache of keys and values. Both get the same exported graph.
"""

import json
from importlib.util import find_spec
from itertools import groupby

import numpy as np
import torch
from torch.nn import functional

from benchmarks.contenders import BATCH_ROWS, Contender
from seqgpt.backends.bloom_weights import alibi_slopes
from seqgpt.backends.checkpoint import read_tensors
from seqgpt.loading.loader import load_format
from seqgpt.system.cpu import multiplies_bf16
from tests.support.networks import CACHE


class _Layers(torch.nn.Module):
    """From embeddings and each layer's past to the last token's hidden state and the new past."""

    def __init__(self, network):
        super().__init__()
        self.network, self.heads = network, network.num_heads

    def forward(self, x, bias, *past):
        x, present = self.network.word_embeddings_layernorm(x), []
        for layer, keys, values in zip(self.network.h, past[::2], past[1::2], strict=True):
            mixed = layer.self_attention.query_key_value(layer.input_layernorm(x))
            query, key, value = mixed.reshape(x.shape[0], x.shape[1], self.heads, 3, -1).permute(
                3, 0, 2, 1, 4
            )
            present += [torch.cat([keys, key], 2), torch.cat([values, value], 2)]
            seen = functional.scaled_dot_product_attention(query, *present[-2:], bias)
            x = x + layer.self_attention.dense(seen.transpose(1, 2).flatten(2))
            inner = layer.mlp.dense_h_to_4h(layer.post_attention_layernorm(x))
            x = x + layer.mlp.dense_4h_to_h(functional.gelu(inner, approximate="tanh"))
        return self.network.ln_f(x[:, -1]), *present


def _export(folder, target):
    from transformers import BloomModel

    network = BloomModel.from_pretrained(folder, dtype=torch.float).eval()
    heads, width = network.num_heads, network.embed_dim
    past = {f"past{n}": torch.zeros(2, heads, 3, width // heads) for n in range(2 * len(network.h))}
    inputs = {"x": torch.zeros(2, 5, width), "bias": torch.zeros(1, heads, 5, 8)} | past
    axes = {"x": {0: "rows", 1: "new"}, "bias": {2: "new", 3: "all"}}
    axes |= {name: {0: "rows", 2: "old"} for name in past}
    target.mkdir(exist_ok=True)
    options = {"dynamo": False, "opset_version": 20}
    torch.onnx.export(
        _Layers(network),
        tuple(inputs.values()),
        target / "layers.onnx",
        input_names=list(inputs),
        dynamic_axes=axes,
        **options,
    )
    head = torch.nn.Linear(width, 1, bias=False)
    head.weight = network.word_embeddings.weight
    torch.onnx.export(
        head, (torch.zeros(1, 1, width),), target / "head.onnx", input_names=["x"], **options
    )


def contenders(folder):
    """Those that are installed, as `benchmarks.engines` lists them."""
    kinds = {}
    if find_spec("onnx") and find_spec("onnxruntime"):
        kinds["ONNX Runtime"] = (OnnxRuntime, ["f32", "int8"])
    if find_spec("onnx") and find_spec("openvino"):
        more = ["bf16"] * multiplies_bf16() + ["int8"] * bool(find_spec("nncf"))
        kinds["OpenVINO"] = (OpenVino, ["f32", *more])
    if kinds and not ((target := CACHE / f"onnx-{folder.name}") / "head.onnx").exists():
        _export(folder, target)
    return {f"{name} {p}": (kind, target, p) for name, (kind, own) in kinds.items() for p in own}


class _Exported(Contender):
    def __init__(self, folder, replays, target, precision):
        super().__init__(load_format(folder), replays)
        config = json.loads((folder / "config.json").read_text())
        self.depth, self.slopes = config["n_layer"], alibi_slopes(config["n_head"]).numpy()
        self.table = read_tensors(folder, "word_embeddings")["word_embeddings.weight"].numpy()
        self.layers, self.head = (
            self.load(target / f"{n}.onnx", precision) for n in ("layers", "head")
        )

    def step(self, tokens, past=None):
        x, heads = self.table[np.array(tokens)].astype(np.float32), len(self.slopes)
        past = (
            past or [np.zeros((len(x), heads, 0, x.shape[2] // heads), np.float32)] * 2 * self.depth
        )
        places = np.arange(past[0].shape[2] + x.shape[1])
        back = places[-x.shape[1] :, None] - places
        bias = np.where(back < 0, -1e30, -self.slopes[:, None, None] * back)[None].astype(
            np.float32
        )
        hidden, *present = self.layers([x, bias, *past])
        return hidden, present

    def answer(self, cases):
        if cases[0].kind == "extract":
            (hidden, past), known = self.step([self.prompt(cases[0])]), self.known(cases[0])
            for number in range(256):
                best = int(self.head([hidden[None]])[0].argmax())
                if (token := known[number] if self.replays else best) in self.vocabulary.end_tokens:
                    return
                hidden, past = self.step([[token]], past)
        firsts = [self.vocabulary.encode(label)[0] for label in cases[0].names]
        for _, alike in groupby(sorted(map(self.prompt, cases), key=len), key=len):
            prompts = list(alike)
            for start in range(0, len(prompts), BATCH_ROWS):
                (self.step(prompts[start : start + BATCH_ROWS])[0] @ self.table[firsts].T).argmax(1)


class OnnxRuntime(_Exported):
    def load(self, path, precision):
        import onnxruntime
        from onnxruntime.quantization import quantize_dynamic

        if precision == "int8":
            whole, path = path, path.with_suffix(".int8.onnx")
            if not path.exists():
                quantize_dynamic(whole, path, op_types_to_quantize=["MatMul"], per_channel=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Two sessions take turns, and the idle one's threads must not spin on the other's cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(path, options)
        names = [own.name for own in session.get_inputs()]
        return lambda inputs: session.run(None, dict(zip(names, inputs, strict=True)))


class OpenVino(_Exported):
    def load(self, path, precision):
        import openvino

        saved = path.with_suffix(".int8.xml" if precision == "int8" else ".xml")
        if not saved.exists():
            model = openvino.convert_model(path)
            if precision == "int8":
                import nncf

                model = nncf.compress_weights(model)
            openvino.save_model(model, saved)  # with fp16 weights, which is exact for SeqGPT
        settings = {
            "INFERENCE_NUM_THREADS": torch.get_num_threads(),
            "ENABLE_HYPER_THREADING": True,
        }
        settings |= {} if precision == "int8" else {"INFERENCE_PRECISION_HINT": precision}
        request = openvino.Core().compile_model(saved, "CPU", settings).create_infer_request()
        return lambda inputs: request.infer(inputs, share_inputs=True).to_tuple()
