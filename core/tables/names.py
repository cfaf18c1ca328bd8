"""Keep the names of objects and bones as text in a spreadsheet."""


def guarded(name: str) -> str:
    """A spreadsheet takes =A1, -x or 007 for a formula or number unless an apostrophe leads."""
    return name if not name or name[0].isalpha() or name[0] == "_" else f"'{name}"


def unguarded(cell: str) -> str:
    return cell.removeprefix("'")
