"""A function as the command reads it, and the command lines that are made of such."""

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._flags import WRITTEN, listed, spell
from ._job import Argument, File, Reply, run, scratch
from ._progress import progress

RUNNING = {"threads", "timeout", "quiet", "progress"}
_ADDED = {"fix", "assume"}  # those of a call add to a source's own
_OF_TABLES = {"x", "y"}

# For each of these flags of a call, the flags of a source that it cannot follow, since the command applies each flag
# once and in a fixed order.
_CLASHES = {"select": ("select",), "fix": ("along",), "along": ("along", "domain", "assume")}


@dataclass(frozen=True)
class Source:
    """A file or the text of a formula, with the flags for reading it."""

    content: File | str
    flags: Mapping[str, Any] = field(default_factory=dict)
    names: tuple[str, ...] = ()  # of the inputs and outputs, as far as they are known
    box: Mapping[str, Sequence[str | None]] = field(default_factory=dict)  # by input, if it is known

    def argument(self) -> Argument:
        return ("", self.content) if isinstance(self.content, File) else f"--expression={self.content}"

    def under(self, flags: Mapping[str, Any]) -> "Source":
        """Return the source with more flags for reading it, which take the place of its own or add to them."""
        for name in _OF_TABLES & flags.keys() & self.flags.keys():
            raise InputError(f"{name}= was settled when the function was made; make it anew with other columns")
        own = self._beside(flags)
        merged = {**own, **flags}
        if "domain" in own:
            merged["domain"] = own["domain"]
        for name in _ADDED & flags.keys() & own.keys():
            words = spell({name: own[name]}, self.names, "") + spell({name: flags[name]}, self.names, "")
            merged[name] = [str(word).removeprefix(f"{name}=") for word in words]
        return dataclasses.replace(self, flags=merged)

    def _beside(self, flags: Mapping[str, Any]) -> dict[str, Any]:
        """Return the source's own flags as they must be for the flags of a call to mean what they say."""
        own = dict(self.flags)
        for name in _CLASHES.keys() & flags.keys():
            for earlier in own.keys() & _CLASHES[name]:
                raise InputError(
                    f"{name}= cannot follow the {earlier}= that the function was made with; give both there"
                )
        if "fix" in own and "fix" in flags and not _by_name(flags["fix"], self.names):
            raise InputError("the function was made with fix=, so fix more inputs by name, as in fix={'x2': 0}")
        domain = flags.get("domain")
        if "domain" not in own or domain is None and "fix" not in flags:
            return own
        if domain is not None and not (hasattr(domain, "items") or isinstance(domain, str) and "=" in domain):
            del own["domain"]
            return own
        ranges = {} if domain is None else domain
        fixed = flags.get("fix", {})
        if isinstance(own["domain"], File) or not (_by_name(ranges, self.box) and _by_name(fixed, self.box)):
            raise InputError("the function was made with domain=; give its whole domain again, or a dict of names")
        own["domain"] = {name: side for name, side in self.box.items() if name not in fixed} | dict(ranges.items())
        if not own["domain"]:
            del own["domain"]
        return own


def _by_name(value: Any, names: Sequence[str] | Mapping[str, Any]) -> bool:
    return hasattr(value, "items") and all(key in names for key, _ in value.items())


@dataclass(frozen=True)
class Call:
    """A command with its sources and flags. It holds all that it reads, so it can run later or elsewhere."""

    command: str
    sources: tuple[Source, ...]
    flags: Mapping[str, Any] = field(default_factory=dict)
    before: tuple[File, ...] = ()  # a certificate
    after: tuple[File, ...] = ()  # a property

    def but(self, **flags: Any) -> "Call":
        """Return the call with other flags. None takes one away."""
        merged = {name: value for name, value in {**self.flags, **flags}.items() if value is not None}
        return dataclasses.replace(self, flags=merged)

    def arguments(self) -> list[Argument]:
        words: list[Argument] = [self.command]
        words += [("", file) for file in self.before]
        words += [source.argument() for source in self.sources]
        words += [("", file) for file in self.after]
        names = {name for source in self.sources for name in source.names}
        if len(self.sources) == 1:
            words += spell(self.sources[0].under(self.flags).flags, names)
        else:
            words += spell(self.flags, names)
            for side, source in zip(("left", "right"), self.sources, strict=False):
                words += spell(source._beside(self.flags), names, f"--{side}=")
        self._refuse_overwriting(words)
        return words

    def _refuse_overwriting(self, words: list[Argument]) -> None:
        """Keep the command's promise, which it cannot keep itself, as it sees only copies of its sources."""
        origins = [origin for word in words if not isinstance(word, str) for origin in word[1].origins]
        for path in (path for name in WRITTEN for path in listed(self.flags.get(name))):
            if os.path.isfile(path) and any(os.path.isfile(o) and os.path.samefile(path, o) for o in origins):
                raise InputError(
                    f"{path} is a source of this call, and hinge never writes over one; choose another name"
                )

    def run(self, folder: Path | None = None, *, json: bool = True) -> Reply:
        """Run it here and now, in a scratch folder of its own unless it is lent one."""
        if folder is None:
            with scratch() as own:
                return self.run(own, json=json)
        with progress(self.command, self.flags) as watch:
            reply = run(self.but(json=json, quiet=None).arguments(), folder, watch)
        return dataclasses.replace(reply, warnings=[]) if self.flags.get("quiet") else reply


def from_path(path: str | os.PathLike[str]) -> Source:
    """Read a file into memory, with the files that it names."""
    file = File.load(path)
    name = file.name.lower()
    data = file.contents[file.name]
    # Only a formula's use statements and the locations of an ONNX file's weights name other files.
    if name.endswith((".pwl", ".pwl.gz", ".onnx.gz")) or name.endswith(".onnx") and b"location" in data:
        return Source(_with_companions(file, os.path.join(os.curdir, file.label)))
    return Source(file)


def from_formula(text: str) -> Source:
    if not re.search(r"\buse\b", text):
        return Source(text)
    file = File.holding("formula.pwl", text.encode(), "the formula")
    return Source(_with_companions(file, f"--expression={text}"))


def _with_companions(file: File, word: str) -> File:
    """Add the files that the command reads for a source, in folders that keep the paths between them."""
    with scratch() as folder, progress("read", {}) as watch:
        reply = run(["describe", word, "--json"], folder, watch)
    if reply.error:
        raise reply.error
    main = os.path.abspath(file.label if file.origins else file.name)
    reads: list[str] = reply.document["reads"]
    loaded = {os.path.abspath(path): File.load(path) for path in reads}
    contents = {path: other.contents[other.name] for path, other in loaded.items()}
    contents[main] = file.contents[file.name]
    # An absolute path in a use statement would lead to the original, so it is made to lead to the copy.
    for path in [path for path in contents if path.lower().endswith(".pwl")]:
        for absolute in filter(os.path.isabs, reads):
            relative = os.path.relpath(absolute, os.path.dirname(path))
            contents[path] = contents[path].replace(os.fsencode(f'"{absolute}"'), os.fsencode(f'"{relative}"'))
    top = os.path.commonpath([os.path.dirname(path) for path in contents])
    return File(
        os.path.relpath(main, top),
        {os.path.relpath(path, top): data for path, data in contents.items()},
        file.label,
        tuple(origin for other in loaded.values() for origin in other.origins),
    )
