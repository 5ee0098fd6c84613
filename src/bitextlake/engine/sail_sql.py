"""Rewrites the literals of a user's Spark SQL where Sail would silently give them another meaning.

- Compared with `0.45`, a double is rounded to 15 decimals. Spark makes a double of the literal instead.
- Regular expressions are Rust's, whose classes take all scripts. Those of Java take only ASCII.
"""

import re
from dataclasses import dataclass

from bitextlake.base.errors import UserError

SQL_TOKEN = re.compile(
    r"""(?P<ignored>\s+|--.*|/\*(?s:.*?)\*/)
    |(?P<string>[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\(?s:.))*'|"(?:[^"\\]|\\(?s:.))*")
    |(?P<decimal>(?:\d+\.\d*|\.\d+)(?![\w.]))
    |`[^`]*`|\w+|[<>=!]+|(?s:.)""",
    re.VERBOSE,
)
_COMPARISONS = {"<", "<=", ">", ">=", "=", "==", "!=", "<>", "<=>", "between"}
_ARITHMETIC = {"+", "-", "*", "/", "%", "div"}
_TAKE_A_PATTERN = re.compile(r"rlike|regexp|regexp_\w+|split")

_ASCII_CLASSES = {"d": "digit", "s": "space", "w": "word"}
_POSIX_CLASSES = "Alnum|Alpha|ASCII|Blank|Cntrl|Digit|Graph|Lower|Print|Punct|Space|Upper|XDigit"


@dataclass
class _Call:
    """An open bracket: the word before it, and the number of the argument that has been reached, from 0."""

    function: str
    argument: int = 0
    is_between: bool = False


def for_sail(sql: str) -> str:
    tokens = [token for token in SQL_TOKEN.finditer(sql) if token.lastgroup != "ignored"]
    words = ["", "", *(token[0].lower() for token in tokens), ""]
    calls, pieces, done = [_Call("")], [], 0
    for at, token in enumerate(tokens):
        earlier, before, word, after = words[at : at + 4]
        call, text = calls[-1], token[0]
        if word == "(":
            calls.append(_Call(before))
        elif word == ")" and calls[1:]:
            calls.pop()
        elif word == ",":
            call.argument += 1
        elif word in ("between", "and"):
            words[at + 2] = "between" if call.is_between else word  # BETWEEN's AND compares too.
            call.is_between = word == "between"
        elif token.lastgroup == "decimal":
            is_negated = before == "-" and earlier in {*_COMPARISONS, "(", ",", ""}
            neighbours = {earlier if is_negated else before, after}
            if (neighbours & _COMPARISONS or call.function == "in") and not neighbours & _ARITHMETIC:
                text += "D"
        elif token.lastgroup == "string":
            if before in ("rlike", "regexp") or (_TAKE_A_PATTERN.fullmatch(call.function) and call.argument == 1):
                text = _rust_pattern(text)
            elif (call.function, call.argument) == ("regexp_replace", 2):
                text = re.sub(r"\$(\d)(?=[A-Za-z_])", r"${\1}", text)
        pieces += [sql[done : token.start()], text]
        done = token.end()
    return "".join([*pieces, sql[done:]])


def _rust_pattern(literal: str) -> str:
    backslash = r"\\" if literal[0] in "rR" else r"\\\\"
    flags = "".join(re.findall(r"\(\?([a-zA-Z]+)[):-]", literal))
    if "i" in flags and "u" not in flags.lower() and not literal.isascii():
        raise UserError(f"In Spark's regular expressions, (?i) covers only ASCII letters. Write (?iu) in {literal}.")

    def translated(match: re.Match[str]) -> str:
        if match["unsupported"]:
            raise UserError(
                f"The embedded engine has no look-around or back-reference, as in {literal}. Give --engine spark."
            )
        if match["flags"]:  # U makes Java's classes take all scripts, and Rust's repetitions lazy.
            return match[0].replace("U", "" if "u" in match[0] else "u")
        if "U" in flags or not match["letter"]:
            return match[0]
        name = match["posix"] or _ASCII_CLASSES[match["letter"].lower()]
        return f"[[:{'^' if match['letter'].isupper() else ''}{name.lower()}:]]"

    return re.sub(
        rf"(?P<unsupported>\(\?<?[=!]|{backslash}[1-9k])|(?P<flags>\(\?[a-zA-Z]+)"
        rf"|{backslash}(?:(?P<letter>[dDsSwW]|[pP](?=\{{(?:{_POSIX_CLASSES})\}}))(?:(?<=[pP])\{{(?P<posix>\w+)\}})?"
        rf"|{backslash}|.)",
        translated,
        literal,
    )
