"""`python -m tests.synthetic` makes the test clip, so the pipeline can be tested with no data.

It is espeak-ng's Arabic voice reading 49:13. No model is trained on that voice.
"""

import subprocess
import tempfile
from pathlib import Path

import av

from quran_demo.quran import lexicon, text

AYAH = "49:13"
CLIP = Path(__file__).with_name("synthetic-49-13.opus")


def main():
    words = " ".join(map(lexicon.imlai, text.ayah(AYAH).words))
    with tempfile.NamedTemporaryFile(suffix=".wav") as wav:
        subprocess.run(["espeak-ng", "-v", "ar+f3", "-s", "110", "-w", wav.name, words], check=True)
        with av.open(wav.name) as source, av.open(CLIP, "w") as target:
            stream = target.add_stream("libopus", 16_000, layout="mono", bit_rate=24_000)
            for frame in [*source.decode(audio=0), None]:
                target.mux(stream.encode(frame))


if __name__ == "__main__":
    main()
