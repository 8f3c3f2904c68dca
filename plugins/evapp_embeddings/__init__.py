"""Pretrained sentence-transformer models, run by onnxruntime. Needs the extra `embeddings`."""

from evapp.api import Option, Spec, Trait, hookimpl


@hookimpl
def evapp_representations() -> list[Spec]:
    return [
        Spec(
            "embeddings",
            "A pretrained sentence-transformer; downloads its model when first asked for",
            "evapp_embeddings.embeddings:Embeddings",
            options=(
                Option(
                    "model",
                    "Xenova/all-MiniLM-L6-v2",
                    "A Hugging Face model with ONNX weights, or a folder that holds one",
                ),
                Option(
                    "passages",
                    32,
                    "The most passages read from a document, spread evenly over it",
                    minimum=1,
                ),
            ),
            traits=(Trait.PRETRAINED,),
            requires=("onnxruntime", "tokenizers", "huggingface_hub"),
            install_hint="In evapp's source folder, run: pip install '.[embeddings]'",
        )
    ]
