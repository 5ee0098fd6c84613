"""What spoke against a pair, by the lexicon that scored it."""

from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.scores import ALIGNMENT
from bitextlake.corpus.tables import SCORES
from bitextlake.lake import LakeReader
from bitextlake.methods.alignment.explaining import objections
from bitextlake.scoring.alignment.versions import Versions, load_judge


def objections_to(reader: LakeReader, corpus: Corpus, src: str, tgt: str) -> list[str]:
    """Short sentences. There are none if the corpus has no lexicon with evidence. It starts no engine."""
    versions, scores = Versions(reader, corpus.lang_pair), reader.get(SCORES, (*corpus.key, ALIGNMENT))
    version = versions.named(scores.facts.lexicon if scores else None) or next(reversed(versions.used_by(corpus)), None)
    return objections(load_judge(reader, version.key), src, tgt) if version and version.facts.has_evidence else []
