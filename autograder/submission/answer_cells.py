"""How a starter marks the place for an answer that is marked by hand.

The mark is a line of the cell's text, since Colab and exports to scripts drop metadata.
"""

import re
from collections.abc import Collection

StarterCell = tuple[str, str]  # its kind ("markdown" or "code") and its source

HAND_IN = "## Hand in"
PLACEHOLDER = "Write your answer here."
END_OF_ANSWER = "End of answer"


def answer_label(question: str) -> str:
    return f"Answer ({question}):"


def answer_source(question: str, kind: str, scaffold: str = "") -> str:
    """The text of an answer cell. `scaffold` is what the author left for students to complete."""
    if kind == "code":
        # A cell magic such as `%%time` works only on the first line.
        magic, _, rest = scaffold.partition("\n") if scaffold.startswith("%%") else ("", "", scaffold)
        return f"{magic}\n# {answer_label(question)}\n{rest if rest.strip() else '...'}".lstrip()
    return f"**{answer_label(question)}**\n\n{scaffold.strip() or f'*{PLACEHOLDER}*'}"


def answer_tag(question: str) -> str:
    """A second mark, for a cell whose whole text the student types over."""
    return f"answer:{question}"


def answer_comment(question: str) -> str:
    """What stands for an answer cell in a script."""
    return f"# {answer_label(question)}\n# {PLACEHOLDER}\n# {END_OF_ANSWER} ({question})"


class Labels:
    """Reads the label at the start of a line, as the starter has it or as a student retypes it."""

    def __init__(self, questions: Collection[str]) -> None:
        self._questions = {name.lower(): name for name in questions} | {name: name for name in questions}
        names = "|".join(map(re.escape, sorted(questions, key=len, reverse=True)))
        name = rf"(?:question )?`?({names})(?![^\W_]|[._-][^\W_])`?"
        start, end = r"[#*_>\s]{0,20}", r"[*_]{0,3}(?:[:.)]|\s[-\u2013\u2014]\s|\s*$)(?:[*_]{1,3}(?!\w))?"
        self._full = re.compile(
            rf"{start}(?:my |your )?answer(?: to| for)? ?\(?{name}(?:\)(?:{end})?|{end})", re.IGNORECASE
        )
        self._bare = re.compile(rf"{start}{name}(?: answer)?{end}", re.IGNORECASE)

    def read(self, line: str) -> tuple[str, str]:
        """The question that the line names as in `Answer (q3):`, or "", and the rest of the line."""
        return self._split(self._full, line)

    def read_bare(self, line: str) -> tuple[str, str]:
        """The same for a mere `q3:` or `## q3`, which is weaker evidence."""
        return self._split(self._bare, line)

    def _split(self, pattern: re.Pattern[str], line: str) -> tuple[str, str]:
        if not (found := pattern.match(line)):
            return "", line
        question = self._questions.get(found[1]) or self._questions.get(found[1].lower(), "")
        return question, line[found.end() :].strip()
