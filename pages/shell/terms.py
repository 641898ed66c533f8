"""Mark a term of art in Markdown, as a link whose title is its glossary entry. ``terms.js`` shows that."""

import re
from pathlib import Path

GLOSSARY = (Path(__file__).parents[2] / "assets" / "glossary.md").read_text("utf-8")
_MEANINGS = {
    name.lower(): meaning
    for names, meaning in re.findall(r"\| \*\*(.+?)\*\* \| (.+?) \|", GLOSSARY)
    for name in names.split(", ")
    if name not in ("z", "β", "Groups")  # too common to mark
}
_NAMES = "|".join(map(re.escape, sorted(_MEANINGS, key=len, reverse=True)))
# Code, formulas, links and addresses are matched first, so that nothing inside them is marked.
_TERM = re.compile(
    rf"`[^`]*`|\$[^$]*\$|\[[^\]]*\](?:\([^)]*\))?|\S*://\S*|(?<![\w\\!-])({_NAMES})(?![\w\\(-])", re.IGNORECASE
)


def glossed(text: str, seen: set[str], *, has_users_names: bool = False) -> str:
    """Only a term's first use is marked, and ``seen`` gains it. A user's own name may be any one word."""

    def marked(found: re.Match[str]) -> str:
        meaning = _MEANINGS.get((found[1] or "").lower())
        if not meaning or meaning in seen or (has_users_names and " " not in found[1]):
            return found[0]
        seen.add(meaning)
        return f'[{found[0]}](#term "{meaning}")'

    return _TERM.sub(marked, text)
