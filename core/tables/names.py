"""Keep the names of objects and bones as text in a spreadsheet."""


def guarded(name: str) -> str:
    """A spreadsheet takes =A1, -x or 007 for a formula or number unless an apostrophe leads."""
    is_safe = not name or name[0].isalpha() or name[0] == "_"
    return name if is_safe else f"'{name}"


def unguarded(cell: str) -> str:
    """Spaces round a cell are layout, unless an apostrophe says that the name has them."""
    cell = cell.lstrip()
    return cell[1:] if cell.startswith("'") else cell.rstrip()
