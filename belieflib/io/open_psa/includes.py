"""Included files, which must lie in the model's own folder."""

from __future__ import annotations

from pathlib import Path

from belieflib.io.open_psa.elements import Element, parse
from belieflib.io.text import File

_WHOLE_FILE = "xpointer(/opsa-mef/*)"


def parse_with_includes(file: File) -> Element:
    """Return a file's root element, with each include replaced by that file's definitions."""
    root = parse(file)
    read: set[Path] = set()
    containers = [root]
    for container in containers:
        waiting, container.children = container.children[::-1], []
        while waiting:
            if (element := waiting.pop()).tag == "include":
                waiting += parse(_included(element, Path(root.file), read)).children[::-1]
                continue
            container.children.append(element)
            if element.tag in ("define-fault-tree", "define-component", "model-data"):
                containers.append(element)
    return root


def _included(include: Element, model: Path, read: set[Path]) -> Path:
    name = include.text("href" if "href" in include.attributes else "file")
    if include.attributes.get("xpointer", _WHOLE_FILE).strip() != _WHOLE_FILE:
        raise include.error(f"only whole files are included, so xpointer must be {_WHOLE_FILE}")
    if not model.is_file():
        raise include.error(f"to include {name!r}, the model must be read from a path")
    try:
        path = (Path(include.file).parent / name).resolve()  # which follows links
        is_inside = path.is_relative_to(model.parent.resolve())
        exists = is_inside and path.is_file()
    except (OSError, RuntimeError):  # the name is too long, or its links form a loop
        is_inside, exists = True, False
    if not is_inside:
        raise include.error(
            f"{name!r} lies outside the model's folder, so it is not included. "
            "Remove the <include>, and give that file beside the model"
        )
    if not exists:
        raise include.error(f"there is no file {name!r} to include")
    if path in read or path == model.resolve():
        raise include.error(f"{name!r} is included twice, or includes itself")
    read.add(path)
    return path
