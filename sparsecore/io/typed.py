"""Groups as one line of text, for typing and for links: ``1-10; 9-18`` or ``wnt: a, b; notch: b, c``."""

import re
from collections.abc import Sequence
from itertools import count, groupby

from sparsecore.groups import Groups
from sparsecore.io.source import brief

MAX_VARIABLES, MAX_GROUPS, MAX_CHARACTERS = 100, 150, 8000
_LIMITS = f"these pages take up to {MAX_VARIABLES} variables and {MAX_GROUPS} groups"
_TOKEN = re.compile(r'"(?:[^"]|"")*"|\d+[ \t]*(?:[-–]|\.\.)[ \t]*\d+(?![^\s,;:])|[;:\n"]|[^\s,;:"]+')
_RANGE = re.compile(r"(\d{1,9})(?:\s*(?:[-–]|\.\.)\s*(\d{1,9}))?")
# Not x1-x3, which is a range to whoever typed it.
_BARE_NAME = re.compile(r"(?!(\D+)\d+-\1\d+$)[^\W\d][\w.\-]*")


def parse_groups(text: str, n_variables: int | None = None) -> tuple[Groups, tuple[str, ...]]:
    """Groups by position, and each variable's label. Numbers count from 1; quotes make anything a name."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The groups run past {MAX_CHARACTERS:,} characters; {_LIMITS}.")
    pieces: list[list[str]] = [[]]
    for token in _TOKEN.findall(re.sub(r";?\s*\n\s*", "\n", text.strip().rstrip(";"))):
        if token in ";\n":
            pieces.append([])
        else:
            pieces[-1].append(token)
    if pieces == [[]]:
        raise ValueError("Type at least one group, such as 1-10; 9-18.")
    if len(pieces) > MAX_GROUPS:
        raise ValueError(f"There are {len(pieces)} groups; {_LIMITS}.")

    named: dict[str, list[int | str]] = {}
    for number, tokens in enumerate(pieces, 1):
        name = next(f"g{k}" for k in count(number) if f"g{k}" not in named)
        if ":" in tokens:
            colon = tokens.index(":")
            if len(tokens) == 3 and tokens[0].isdigit() and tokens[2].isdigit():
                raise ValueError(f"Write a range with a hyphen, as in {tokens[0]}-{tokens[2]}; a colon follows a name.")
            name, tokens = " ".join(map(_unquoted, tokens[:colon])) or name, tokens[colon + 1 :]
        members = [member for token in tokens for member in _members(token, number)]
        if not members:
            raise ValueError(f"Group {number} is empty; give it a variable or remove it.")
        if name in named:
            raise ValueError(f"Two groups are named '{brief(name)}'; rename one.")
        if twin := next((k for k, other in enumerate(named.values(), 1) if set(other) == set(members)), None):
            raise ValueError(f"Group {number} repeats group {twin}; remove one of them.")
        named[name] = members

    everyone = list(dict.fromkeys(member for members in named.values() for member in members))
    names = [member for member in everyone if isinstance(member, str)]
    if names and len(names) < len(everyone):
        raise ValueError(f"'{brief(names[0])}' is not a number or a range such as 9-18; use all numbers or all names.")
    if len(names) > MAX_VARIABLES:
        raise ValueError(f"There are {len(names)} variables; {_LIMITS}.")
    if not names and n_variables and int(max(everyone)) > n_variables:
        raise ValueError(
            f"Variable {max(everyone)} is out of range; lower it, or raise the number of variables from {n_variables}."
        )
    labels = tuple(names or map(str, range(1, (n_variables or int(max(everyone))) + 1)))
    positions = {name: [labels.index(str(member)) for member in members] for name, members in named.items()}
    return Groups(positions, len(labels)), labels


def _unquoted(token: str) -> str:
    return token[1:-1].replace('""', '"') if len(token) > 1 and token[0] == '"' else token


def _members(token: str, group: int) -> Sequence[int | str]:
    if span := _RANGE.fullmatch(token):
        first, last = int(span[1]), int(span[2] or span[1])
        if first > last:
            raise ValueError(f"The range {token} in group {group} runs backwards; write {last}-{first}.")
        if first < 1 or last > MAX_VARIABLES:
            raise ValueError(
                f"'{token}' in group {group} is out of range; variables are numbered from 1 to {MAX_VARIABLES}."
            )
        return range(first, last + 1)
    if _BARE_NAME.fullmatch(token) or (len(token) > 2 and token[0] == '"'):
        return [_unquoted(token)]
    raise ValueError(
        f"'{brief(token)}' in group {group} is not a number, a range such as 9-18 or a name; "
        "separate groups with semicolons, and put unusual names in double quotes."
    )


def format_groups(named: Sequence[tuple[str, Sequence[str]]], *, numbered: bool) -> str:
    """The text for (name, member labels) pairs. Unless they are ``numbered``, a label such as 7157 is a name."""

    def quoted(name: str) -> str:
        return name if _BARE_NAME.fullmatch(name) else '"' + " ".join(name.split()).replace('"', '""') + '"'

    def listed(labels: Sequence[str]) -> str:
        if not numbered:
            return ", ".join(map(quoted, labels))
        runs = ([n for _, n in run] for _, run in groupby(enumerate(sorted(map(int, labels))), lambda p: p[1] - p[0]))
        return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)

    def prefix(number: int, name: str, labels: Sequence[str]) -> str:
        automatic = name in ("", f"g{number}", f"group {number}") or (len(labels) == 2 and name == " – ".join(labels))
        return "" if automatic else f"{quoted(name)}: "

    return "; ".join(prefix(k, name, labels) + listed(labels) for k, (name, labels) in enumerate(named, 1))
