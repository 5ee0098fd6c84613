"""The mended features, slowly and from the description in docs/guides/lexacc.md. It handles only the letters a to z."""

import math
import re
from itertools import product
from statistics import StatisticsError, correlation


def spelt(word):
    word = re.sub("[^a-z0-9]", "", word).translate(str.maketrans("cqzyjw", "kksiiv"))
    return re.sub(r"([a-z])\1+", r"\1", word).replace("ph", "f").lstrip("0")


def distance(one, other):
    row = list(range(len(other) + 1))
    for i, a in enumerate(one, 1):
        before, row = row, [i]
        for j, b in enumerate(other):
            row.append(min(before[j + 1] + 1, row[j] + 1, before[j] + (a != b)))
    return row[-1]


def kind(word, side):
    return "mark" if not word[0].isalnum() else "function" if word in side.function_words else "content"


def stems(word, side):
    endings = [] if word in side.function_words else side.endings
    return {word} | {word[: -len(end)] for end in endings if word.endswith(end) and len(word) - len(end) >= 3}


class Twin:
    def __init__(self, lexicon):
        self.sides, self.values = lexicon, {}
        for at, side in enumerate(lexicon):
            for row in side.translations.to_pylist():
                words = [row["word"], row["translation"]][:: 1 - 2 * at]
                for key in product(*map(stems, words, lexicon)) if row["probability"] >= 0.02 else []:
                    self.values[key] = max(self.values.get(key, 0), min(row["probability"] / 0.3, 1) ** 0.5)
        self.known = [{key[at] for key in self.values} for at in (0, 1)]

    def known_stems(self, word, at):
        found, lengths = stems(word, self.sides[at]) & self.known[at], range(len(word) - 1, 3, -1)
        parts = [[word[:n] for n in lengths], [word[-n:] for n in lengths]]
        return found or {next((part for part in each if part in self.known[at]), None) for each in parts}

    def match(self, a, b):
        if a[0].isdigit() and b[0].isdigit():
            return spelt(a) == spelt(b)
        best = max(self.values.get(key, 0) for key in product(self.known_stems(a, 0), self.known_stems(b, 1)))
        one, other = spelt(a), spelt(b)
        if set(map(kind, (a, b), self.sides)) == {"content"} and min(len(one), len(other)) >= 4:
            alike = 1 - distance(one, other) / max(len(one), len(other))
            best = max(best, alike * (alike > 0.6999))
        return max(best, a == b)

    def features(self, source, target):
        s, t = (re.findall(r"[a-z]+|\d+(?:[.,:]\d+)*|\S", text.lower()) for text in (source, target))
        lengths = [15 + sum(len(spelt(word)) for word in words) for words in (s, t)]
        scale = min(min(lengths) / max(lengths) / 0.75, 1)
        forward = self.direction(s, t, self.sides, self.match)
        backward = self.direction(t, s, self.sides[::-1], lambda b, a: self.match(a, b))
        return [scale * feature for feature in forward + backward]

    def direction(self, s, t, sides, match):
        n, m, scale, links, found = len(s), len(t), 1, [], {"content": [], "function": [], "mark": []}
        for i, word in enumerate(s):
            is_content, taken, options = kind(word, sides[0]) == "content", [link[1] for link in links], [(0, 0)]
            for j, other in enumerate(t):
                away = abs((i + 0.5) / n - (j + 0.5) / m)
                factor = (1 - 0.4 * away) * (0.6 if j in taken else 1) if is_content else 1 - away
                options.append((match(word, other) * factor * (kind(other, sides[1]) != "mark"), -j))
            best, j = max(options)
            found[kind(word, sides[0])].append(best)
            links += [(i, -j, best)] * (is_content and best >= 0.3)
            scale *= 0.85 if word[0].isdigit() and best < 0.3 else 1
        if not any(found["content"] + found["function"]):
            return [0] * 5
        try:
            order = max(correlation([link[0] for link in links], [link[1] for link in links]), 0)
        except StatisticsError:
            order = 0
        start = max([p for i, j, p in links if i < n / 3 + 1 and j < m / 3 + 1], default=0)
        end = max([p for i, j, p in links if n - i <= n / 3 + 2 and m - j <= m / 3 + 2], default=0)
        features = [
            sum(found["content"]) / (len(found["content"]) + 1.5),
            sum(found["function"]) / (len(found["function"]) + 1),
            order / (1 + math.exp(5 - 10 * len(links) / (len(found["content"]) + 1))),
            start * end,
            s[-1] == t[-1] or (s[-1][0].isalnum() and t[-1][0].isalnum()),
        ]
        return [scale * feature for feature in features]
