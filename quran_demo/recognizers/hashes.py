"""The SHA-256 of each gated file that the contracts were written for, where it is known."""

import hashlib
from pathlib import Path

KNOWN = {
    "zipformer_p_arabic_v3.int8.onnx": (
        "6a5ddafa9c5e5c01260d30264031b341785bdc152e9ef1d569b41c8c278508eb",
    ),
    "zipformer_p_arabic_v3.1.int8.onnx": (
        "31755836528da336a6192121cd7bc82cb41752dddb65566fd000b89c8686da6b",
    ),
    "zipformer_p_arabic_v3.onnx": (
        "65e5077932160ba9b5e4f418cf315d31dddf42210db4fea3113bf64359462cf2",
    ),
    "tokens.txt": (
        "252c10687e442aa9291973065fae19fa39bcd681c4f5612ec496a647e20b43a1",
        "ed1cf15923b96a8c6fb4b2e03791d1ec2e5d09aa2dac99086e1b3175986a581f",  # with CRLF line ends
    ),
    "phoneme_units.json": ("6f24ec1556b3bcdea33a341ae687e8ca1eda2d9960185999d0bd70f082a68ede",),
    "ordered_quran_phonemes.json": (
        "4782e90e190a59207f5d74a909dd917a0cfead1959338d1fbc97fe55faf1c09c",
    ),
    "model_streaming_with_encoder.q8.onnx": (
        "4168c51a47cd99dea930e7c6ed2d96c8595e242b9139fb814f51645822462dac",
    ),
    "tokenizer.model": ("1fcfa104fa448c979cc2537788947c6516827f403ecdc55c4895b77d28630ba4",),
    "streaming_global_cmvn.npz": (
        "e5083c4cdefc16d574eef9c16094b03bf8876ae70b40975a3c66caf995558d2e",
    ),
}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
