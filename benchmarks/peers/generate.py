"""transformers.generate, and for a round trip bert-score. It prints the seconds after loading.

python generate.py MODEL SOURCES PROMPT...
python generate.py MODEL SOURCES --round-trip PROMPT PROMPT
"""

import sys
import time
from pathlib import Path

from bert_score import BERTScorer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

name, file, *prompts = sys.argv[1:]
sources = sorted(Path(file).read_text("utf-8").splitlines(), key=len)
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
scorer = BERTScorer("google-bert/bert-base-multilingual-cased", 9) if prompts[0] == "--round-trip" else None


def translate(prompt, texts):
    found = []
    for start in range(0, len(texts), 16):
        inputs = tokenizer([prompt + text for text in texts[start : start + 16]], return_tensors="pt", padding=True)
        outputs = model.generate(**inputs, num_beams=4, max_new_tokens=4 * inputs.input_ids.shape[1] + 32)
        found += tokenizer.batch_decode(outputs, skip_special_tokens=True)
    return found


began = time.monotonic()
if scorer:
    scorer.score(
        [text or "." for text in translate(prompts[2], translate(prompts[1], sources))], sources, batch_size=16
    )
else:
    for prompt in prompts:
        translate(prompt, sources)
print(time.monotonic() - began)
