# The seven labels of ParaCrawl's human evaluations.
instructions: >-
  Choose the first label that applies.
good: [V, F]
levels:
  - question: What is this pair?
    answers:
      - {label: L, title: Wrong language, help: A side is not in the language that it should be in.}
      - {label: A, title: Misaligned, help: The sides do not have the same content.}
      - {label: T, title: Bad tokenisation, help: "Words or sentences are split in the wrong place, or run together."}
      - {label: MT, title: Machine translation, help: A side was evidently translated by a program.}
      - {label: E, title: Translation error, help: "A mistake of wording, grammar or meaning."}
      - {label: F, title: Free translation, help: "The meaning is kept, but put in quite another way."}
      - {label: V, title: Valid, help: None of the above.}
