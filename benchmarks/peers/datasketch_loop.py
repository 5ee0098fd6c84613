"""The usual datasketch loop: query each pair, and insert it if nothing is found. Prints the duplicates.

It is given every shortcut: default bands, shared permutations, xxHash, and no check of its candidates.
"""

import sys
from pathlib import Path

from datasketch import MinHash, MinHashLSH
from xxhash import xxh32_intdigest

index = MinHashLSH(threshold=0.8, num_perm=128)
blank = MinHash(num_perm=128, hashfunc=xxh32_intdigest)
duplicates = 0
with Path(sys.argv[1]).open(encoding="utf-8", newline="\n") as lines:
    for number, line in enumerate(lines):
        key = "".join(filter(str.isalpha, line.casefold()))
        signature = blank.copy()
        signature.update_batch([key[at : at + 5].encode() for at in range(max(1, len(key) - 4))])
        if index.query(signature):
            duplicates += 1
        else:
            index.insert(number, signature)
print(duplicates)
