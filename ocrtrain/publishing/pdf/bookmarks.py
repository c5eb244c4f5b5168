"""Carries bookmarks and links over to a document that has only some pages of its sources."""

from collections.abc import Iterable, Mapping

import pikepdf
from pikepdf import Array, Dictionary, Name, NameTree, Object, OutlineItem, Pdf, String


class Destinations:
    """Translates the places that one source's bookmarks and links lead to."""

    def __init__(self, source: Pdf, kept: Mapping[int, pikepdf.Page]) -> None:
        """`kept` has the new page for the number of each page that is taken from `source`."""
        self._source = source
        self._kept = kept
        self._by_object = {source.pages[n].obj.objgen: page for n, page in kept.items()}

    def bookmarks(self) -> list[OutlineItem]:
        return self._surviving(self._source.open_outline().root)

    def mend_links(self) -> None:
        """A link may name its destination, and the names of two sources may be the same."""
        for number, page in self._kept.items():
            originals = _annotations(self._source.pages[number])
            links = [each for each in originals if _is_link(each)]
            copies = [each for each in _annotations(page) if _is_link(each)]
            for link, copy in zip(links, copies, strict=False):
                if (target := _target(link.get("/Dest"), link.get("/A"))) is None:
                    continue
                for key in {"/Dest", "/A"} & copy.keys():
                    del copy[key]
                if (destination := self._translated(target)) is not None:
                    copy.Dest = destination

    def _surviving(self, items: Iterable[OutlineItem]) -> list[OutlineItem]:
        """Where a bookmark has lost its page, those below it move up."""
        surviving = []
        for item in items:
            children = self._surviving(item.children)
            target = _target(item.destination, item.action)
            destination = self._translated(target)
            address = item.action.get("/URI") if isinstance(item.action, Dictionary) else None
            if destination is not None or (target is None and children):
                new = OutlineItem(item.title, destination)
            elif isinstance(address, String):
                new = OutlineItem(item.title, action=Dictionary(S=Name.URI, URI=bytes(address)))
            else:
                surviving += children
                continue
            new.children, new.is_closed = children, item.is_closed
            surviving.append(new)
        return surviving

    def _translated(self, target: object) -> Array | None:
        if isinstance(target, Name | String):
            target = self._named(target)
        if isinstance(target, Dictionary):
            target = target.get("/D")
        if not isinstance(target, Array) or not len(target):
            return None
        page, *view = target
        # Some programs give the page's number, as is right only for a link into another file.
        new = self._kept.get(page) if isinstance(page, int) else None
        if isinstance(page, Dictionary):
            new = self._by_object.get(page.objgen)
        # The view is a name and some numbers, which the source may hold as objects of its own.
        view = [Name(str(each)) if isinstance(each, Name) else each for each in view]
        is_plain = all(isinstance(each, Name) or not isinstance(each, Object) for each in view)
        return None if new is None else Array([new.obj, *(view if is_plain else [Name.Fit])])

    def _named(self, name: Object) -> Object | None:
        root = self._source.Root
        if isinstance(name, Name):
            table = root.get("/Dests")
            return table.get(name) if isinstance(table, Dictionary) else None
        names = root.get("/Names")
        tree = names.get("/Dests") if isinstance(names, Dictionary) else None
        return NameTree(tree).get(str(name)) if isinstance(tree, Dictionary) else None


def _target(destination: object, action: object) -> object:
    """The place in its own file that a bookmark or link leads to, or None."""
    if isinstance(action, Dictionary) and action.get("/S") == Name.GoTo:
        return action.get("/D")
    return destination


def _annotations(page: pikepdf.Page) -> list[Object]:
    annotations = page.obj.get("/Annots")
    return list(annotations) if isinstance(annotations, Array) else []


def _is_link(annotation: object) -> bool:
    return isinstance(annotation, Dictionary) and annotation.get("/Subtype") == Name.Link
