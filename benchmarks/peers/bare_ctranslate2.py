"""CTranslate2 alone, with a translator on each core. It prints the seconds, loading included.

python bare_ctranslate2.py FOLDER SOURCES PROMPT...
"""

import os
import sys
import time
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

folder, file, *prompts = sys.argv[1:]
began, sources = time.monotonic(), Path(file).read_text("utf-8").splitlines()
tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
model = ctranslate2.Translator(folder, compute_type="int8", inter_threads=os.cpu_count(), intra_threads=1)
for prompt in prompts:
    tokens = [found.tokens for found in tokenizer.encode_batch([prompt + text for text in sources])]
    results = model.translate_batch(tokens, beam_size=4, max_batch_size=1024, batch_type="tokens")
    tokenizer.decode_batch([list(map(tokenizer.token_to_id, result.hypotheses[0])) for result in results])
print(time.monotonic() - began)
