"""Whatever the damage to a file, each of its units is a pair or a reject, or the read fails.

Every unit has a mark on each side. A mark that the damage left whole must turn up, and beside its own partner.
"""

import csv
import io
import json
import random
import re
import zipfile

import pytest

from bitextlake.base.errors import UserError
from bitextlake.formats.xlsx import workbook
from tests.reading import read

UNITS = 8
PAIRS = [(f"The source is S{at}X here.", f"Das Ziel ist T{at}X hier.") for at in range(UNITS)]
MARK = re.compile(r"[ST][0-9]X")
DEBRIS = [b"\t", b"\n", b"\r", b'"', b",", b"\xff", b"\0", b"{", b"}", b"\\", b"&", b"<", b">", b"<!--", b"-->", b"7"]
DEBRIS += [b"<![CDATA[", b"]]>", b"<seg>", b"</seg>", b"</doc>", b"<row>", b"<?", b"?>"]


def table(separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("en", "de"), *PAIRS])
    return text.getvalue()


def sides(line, frame="{}"):
    texts = ("".join(line(at, pair[side]) for at, pair in enumerate(PAIRS)) for side in (0, 1))
    return dict(zip(("a.en", "a.de"), map(frame.format, texts), strict=True))


def segment(at, text):
    return f'<seg id="{at}">{text}</seg>\n'


SHEET = "xl/worksheets/sheet1.xml"
WMT_TEXTS = '<src lang="en">{}</src><ref lang="de">{}</ref>'.format(*sides(segment).values())
FILES = {
    "tsv": {"a.tsv": table("\t")},
    "csv": {"a.csv": table(",")},
    "xlsx": {"a.xlsx": workbook({"en": 9, "de": 9}, PAIRS)},
    "jsonl": {"a.jsonl": "".join(json.dumps({"en": en, "de": de}) + "\n" for en, de in PAIRS)},
    "parallel": sides(lambda _, text: f"{text}\n"),
    "numbered": sides(lambda at, text: f"{at}\t0.5\t{text}\n"),
    "flores": sides(lambda at, text: json.dumps({"id": at, "text": text}) + "\n"),
    "lexacc": {"a.lexacc": "".join(f"{en}\n{de}\n0.5\n\n" for en, de in PAIRS)},
    "sgml": sides(segment, '<srcset>\n<doc docid="d">\n{}</doc>\n</srcset>\n'),
    "xml": {"a.xml": f'<dataset><doc id="d">{WMT_TEXTS}</doc></dataset>'},
}


def damaged(content, chance):
    at = chance.randrange(len(content))
    return chance.choice(
        [
            content[:at],
            content[:at] + content[at + chance.randint(1, 12) :],
            content[:at] + chance.choice(DEBRIS) + content[at:],
            content[:at] + chance.choice(DEBRIS) + content[at + 1 :],
            content[:at] + b"<!--" + content[at : at + 90] + b"-->" + content[at + 90 :],
            content[:at] + b'"' + content[at : at + 90] + b'"' + content[at + 90 :],
        ]
    )


def damaged_workbook(content, chance):
    """Either its packing is damaged, or its sheet. Returns it, and the marks that must turn up."""
    if chance.random() < 0.3:
        return damaged(content, chance), set(MARK.findall(str(PAIRS)))
    whole, packed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in whole.namelist():
            archive.writestr(name, damaged(whole.read(name), chance) if name == SHEET else whole.read(name))
    return packed.getvalue(), None


@pytest.mark.parametrize("kind", FILES)
def test_the_units_of_a_damaged_file_are_accounted_for(work, kind):
    outcomes = set()
    for seed in range(60):
        chance = random.Random(seed)
        files = {name: text if kind == "xlsx" else text.encode() for name, text in FILES[kind].items()}
        name, marks = chance.choice(sorted(files)), None
        if kind == "xlsx":
            files[name], marks = damaged_workbook(files[name], chance)
        elif seed:
            files[name] = damaged(files[name], chance)
        paths = [work.write(f"{seed}/{name}", content) for name, content in files.items()]
        try:
            found = read(*paths) if len(paths) == 1 else read(src=paths[0], tgt=paths[1])
        except UserError:
            outcomes.add("failed")
            continue
        outcomes.add("read")
        if kind == "xlsx" and not marks:  # Its cells hold only the numbers of their texts.
            assert found.lines > UNITS, seed
            continue
        marks = marks or set(MARK.findall(b" ".join(files.values()).decode(errors="replace")))
        kept = [found.pairs, [reject["raw"].decode(errors="replace") for reject in found.rejects]]
        assert marks <= set(MARK.findall(str(kept))), seed
        for src, tgt in found.texts:
            numbers = [{mark[1] for mark in MARK.findall(text)} for text in (src, tgt)]
            assert not all(numbers) or numbers[0] & numbers[1], seed
    assert outcomes == {"read", "failed"}
