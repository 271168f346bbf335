"""Writes a llama model with two layers and random weights. It talks nonsense, but llama.cpp really runs it."""

import sys
from pathlib import Path

LAYERS, WIDTH, HIDDEN, HEADS = 2, 64, 128, 4

if __name__ == "__main__":
    import gguf
    import numpy

    folder = Path(sys.argv[1]) / "tiny-llama"
    folder.mkdir(parents=True)
    special = {"<unk>": gguf.TokenType.UNKNOWN, "<s>": gguf.TokenType.CONTROL, "</s>": gguf.TokenType.CONTROL}
    tokens = special | {f"<0x{byte:02X}>": gguf.TokenType.BYTE for byte in range(256)}

    writer = gguf.GGUFWriter(folder / "model.gguf", "llama")
    writer.add_name("tiny-llama")
    writer.add_context_length(2048)
    writer.add_block_count(LAYERS)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(HEADS)
    writer.add_rope_dimension_count(WIDTH // HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_token_scores([0.0] * len(tokens))

    layer: dict[str, tuple[int, ...]] = {
        **dict.fromkeys(("attn_norm", "ffn_norm"), (WIDTH,)),
        **dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), (WIDTH, WIDTH)),
        **dict.fromkeys(("ffn_gate", "ffn_up"), (HIDDEN, WIDTH)),
        "ffn_down": (WIDTH, HIDDEN),
    }
    shapes = {
        **dict.fromkeys(("token_embd", "output"), (len(tokens), WIDTH)),
        "output_norm": (WIDTH,),
        **{f"blk.{number}.{name}": shape for number in range(LAYERS) for name, shape in layer.items()},
    }
    weights = numpy.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", weights.normal(0, 0.1, shape).astype(numpy.float32))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
