"""Make text fit to be shown on a terminal."""


def printable(text: str) -> str:
    """Control and invisible characters as visible escapes; line feeds and tabs pass."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in "\n\t\xa0\u3000" else ascii(char)[1:-1]
        for char in text
    )


def one_line(text: str, limit: int = 10_000) -> str:
    return shorten(printable(" ".join(text[: limit * 8].split())), limit)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
