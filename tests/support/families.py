"""Small random networks of the Llama family, each with what is particular to it."""

import torch
import transformers
from tokenizers import Tokenizer

from tests.support.networks import example_tokenizer

FAMILIES = {
    "llama": {
        "attention_bias": True,
        "mlp_bias": True,
        "rope_parameters": {
            "rope_type": "llama3",
            "factor": 8.0,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "original_max_position_embeddings": 32,
        },
    },
    "qwen2": {
        "tie_word_embeddings": True,
        "rope_parameters": {"rope_type": "linear", "factor": 2.0},
    },
    "qwen3": {
        "head_dim": 24,
        "max_position_embeddings": 2048,
        "rope_parameters": {
            "rope_type": "yarn",
            "factor": 4.0,
            "original_max_position_embeddings": 512,
        },
    },
    "hunyuan_v1_dense": {
        "head_dim": 16,
        "rope_parameters": {"rope_type": "dynamic", "alpha": 1000.0, "factor": 1.0},
    },
}


def random_decoder(folder, family, dtype=torch.bfloat16, chat_template=None, **settings):
    plain = Tokenizer.from_str(example_tokenizer().to_str().replace("[GEN]", "[SPARE]"))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=plain, chat_template=chat_template
    )
    tokenizer.save_pretrained(folder)
    shape = {
        "vocab_size": len(tokenizer),
        "hidden_size": 64,
        "intermediate_size": 80,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "eos_token_id": 2,
    }
    config = transformers.AutoConfig.for_model(
        family, **shape | FAMILIES.get(family, {}) | settings
    )
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(config)
    for parameter in network.parameters():  # biases and norms too, so that a forgotten one shows
        parameter.data += 0.15 * torch.randn_like(parameter)
    network.to(dtype).save_pretrained(folder)
    return folder
