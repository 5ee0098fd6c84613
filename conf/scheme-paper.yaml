# The three levels of van Noord et al., section 4.1. An answer without a label leads to the next level.
instructions: >-
  Judge whether the pair would teach a translation system something true. Go through the questions in order, and stop at
  the first fault. A translation need not be perfect to count as reasonable. The two flags apply whatever the answer.
good: [RT]
levels:
  - question: Are both sides in the right language?
    answers:
      - label: WL
        title: Wrong language
        help: One side is in another language than it should be.
        example: [The ferry leaves at noon., Le ferry part à midi.]
      - label: ML
        title: Mixed languages
        help: One side switches language in mid-sentence. Names and the odd borrowed word do not count.
        example: [The ferry leaves at noon., The ferry leaves um zwölf Uhr mittags.]
      - title: Both are right
  - question: Do they say the same?
    answers:
      - label: MC
        title: Missing content
        help: A substantial part of one side has no counterpart in the other.
        example: [The ferry leaves at noon and takes an hour., The ferry leaves at noon.]
      - label: RC
        title: Replaced content
        help: It reads like a translation, but a name, number, date or other content word is different.
        example: [The ferry leaves at noon., The train leaves at noon.]
      - label: MA
        title: Misaligned
        help: The two sides are about different things.
        example: [The ferry leaves at noon., My sister keeps bees.]
      - title: Roughly the same
  - question: Is it a reasonable translation of real text?
    answers:
      - label: CB
        aliases: [CBT]
        title: Boilerplate
        help: It is translated, but is a site's furniture or was filled in by a program.
        example: [Add to basket (0 items), Add to basket (0 items)]
      - label: LQ
        aliases: [LQT]
        title: Low quality
        help: The content is there, but with serious errors of translation.
        example: [The ferry leaves at noon., Ferry it foliage on midday.]
      - label: RT
        title: Reasonable translation
        help: None of the faults above. Free wording is fine.
        example: [The ferry leaves at noon., The boat sails at twelve.]
flags:
  - label: NR
    aliases: [not_running_text]
    key: n
    title: Not running text
    help: Much of a side is a heap of words or codes, and not a sentence.
  - label: PR
    aliases: [offensive_or_porn]
    key: p
    title: Offensive or pornographic
    help: Either side is.
