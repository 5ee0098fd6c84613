# The direct assessment of Lou et al., appendix 1.2. A translation with 3 or more is correct.
instructions: >-
  Rate how faithful and how fluent the translation is. Think of a reader who has only the translation.
good: ["4", "3"]
levels:
  - question: How good is the translation?
    answers:
      - {label: "0", key: "0", title: Unusable, help: Nearly all of it is wrong or cannot be understood.}
      - {label: "1", key: "1", title: Serious errors, help: The reader would get much of it wrong.}
      - {label: "2", key: "2", title: Errors in places, help: "The gist is right, but parts are hard to follow."}
      - {label: "3", key: "3", title: Small errors, help: Nothing stands in the way of the meaning.}
      - {label: "4", key: "4", title: Faithful and fluent, help: It says what the source says and reads well.}
