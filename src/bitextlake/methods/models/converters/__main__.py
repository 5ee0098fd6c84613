"""python -m bitextlake.methods.models.converters SOURCE TARGET PRECISION KIND"""

import sys
from pathlib import Path

from bitextlake.methods.models.conversion import ENCODER, TRANSLATOR, is_marian_folder, write_manifest
from bitextlake.methods.models.converters.encoder import convert_bert, convert_encoder
from bitextlake.methods.models.converters.families import convert_translator
from bitextlake.methods.models.converters.marian import convert_marian_folder


def convert(source: Path, target: Path, precision: str, kind: str) -> None:
    if kind == TRANSLATOR:
        settings = (convert_marian_folder if is_marian_folder(source) else convert_translator)(
            source, target, precision
        )
    elif kind == ENCODER:
        settings = convert_encoder(source, target, precision)
    else:
        settings = convert_bert(source, target, precision, int(kind.removeprefix("bert:")))
    write_manifest(target, kind, settings)


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4])
    except Exception as error:
        print(str(error).strip().partition("\n")[0])
        raise
