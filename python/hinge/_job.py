"""One run of the command, from its files to its reply."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from ._binary import binary
from ._errors import BY_KIND, Error, InputError, TimeLimitError, warn

LONGEST_COMMAND_LINE = 16_000  # Windows allows 32,767 characters, and quoting may double them
SECONDS_TO_STOP = 3  # the command abandons its work within a second of being told to

Watch = Callable[[int], object]
"""Is called several times a second with the cells seen so far. An exception from it stops the command."""


@dataclass(frozen=True)
class File:
    """A file in memory, and the files that it names, so that it can be read on any machine."""

    name: str  # its key in contents
    contents: Mapping[str, bytes] = field(repr=False)  # by relative path
    label: str  # what messages call it
    origins: tuple[str, ...] = ()  # the paths that the contents were read from

    @classmethod
    def holding(cls, name: str, data: bytes, label: str) -> "File":
        return cls(name, {name: data}, label)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "File":
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f"a {type(path).__name__} is not the path of a file to read")
        label = os.fsdecode(path)
        try:
            data = Path(label).read_bytes()
        except (OSError, ValueError) as error:
            hint = "; if this is a formula, pass hinge.formula(text)" if re.search(r"[(+*^]", label) else ""
            raise InputError(f"{label}: {getattr(error, 'strerror', error)}{hint}") from error
        name = os.path.basename(label)
        return cls(name, {name: data}, label, (os.path.realpath(label),))


Argument = str | tuple[str, File]
"""A word of the command line, or the start of a word that ends in the path of a file."""


@dataclass(frozen=True)
class Reply:
    """All that the command said."""

    document: dict[str, Any]
    report: str
    warnings: list[str]
    error: Error | None

    def accept(self, *, partial: bool = False) -> "Reply":
        """Issue the warnings, and raise the error, unless it is a timeout and a partial answer will do."""
        for message in self.warnings:
            warn(message)
        if self.error and not (partial and isinstance(self.error, TimeLimitError)):
            raise self.error
        return self


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Lend a folder that is removed however the work ends."""
    with tempfile.TemporaryDirectory(prefix="hinge-") as folder:
        yield Path(folder).absolute()


def run(arguments: list[Argument], folder: Path, watch: Watch) -> Reply:
    """Run the command, with its files in a scratch folder, of which the reply shows nothing."""
    labels: dict[str, str] = {}
    words = _stage(arguments, folder, labels)
    with open(folder / "stdout", "w+b") as stdout:
        code, events = _communicate(words, stdout, watch)
        stdout.seek(0)
        printed = stdout.read()
    if code != 0 and not (events["error"] or code == 1 and printed):
        raise Error(f"the command ended with code {code} and no answer\n{''.join(events['other'][:20])}".strip())

    def tidy(text: str) -> str:
        for path, label in labels.items():
            text = text.replace(path, label)
        return re.sub(re.escape(f"{folder}{os.sep}") + r"(\d+[/\\])?", "", text)

    document = json.loads(printed or "{}")
    if "files" in document:
        document["files"] = [file for file in document["files"] if Path(file["path"]).parent != folder]
    scratch_written = rf"(?m)^Wrote +{re.escape(str(folder))}.*\n( .*\n)*"
    report = tidy(re.sub(scratch_written, "", "".join(events["report"]))).rstrip("\n")
    errors = [BY_KIND.get(error["kind"], Error)(tidy(error["message"])) for error in events["error"]]
    return Reply(document, report, [tidy(text) for text in events["warning"]], errors[0] if errors else None)


def _stage(arguments: list[Argument], folder: Path, labels: dict[str, str]) -> list[str]:
    """Write the files, note their labels by their paths, and return the command line."""
    words = ["--events"]
    for index, argument in enumerate(arguments):
        if isinstance(argument, str):
            words.append(argument)
            continue
        prefix, file = argument
        for name, data in file.contents.items():
            path = folder / str(index) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        main = str(folder / str(index) / file.name)
        labels[main] = file.label
        words.append(prefix + main)
    if sum(len(word) + 1 for word in words) > LONGEST_COMMAND_LINE or any("\0" in word for word in words):
        (folder / "arguments").write_text(json.dumps(words))
        return [f"@{folder / 'arguments'}"]
    return words


def _communicate(words: list[str], stdout: IO[bytes], watch: Watch) -> tuple[int, dict[str, list[Any]]]:
    """Return the exit code and the events by kind. The process does not outlive this call."""
    events: dict[str, list[Any]] = {"warning": [], "report": [], "error": [], "other": []}
    try:
        process = subprocess.Popen([binary(), *words], stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE)
    except OSError as error:
        raise Error(f"cannot start {binary()}: {error}") from error
    assert process.stderr
    try:
        for line in process.stderr:
            if not (line.startswith(b'{"') and line.endswith(b"}\n")):  # the last words of a crash
                events["other"].append(line.decode(errors="replace"))
                continue
            for kind, value in json.loads(line).items():
                if kind == "progress":
                    watch(value)
                else:
                    events.setdefault(kind, []).append(value)
        return process.wait(), events
    finally:
        _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """End a process, gently at first, so that it removes the drafts of its files."""
    assert process.stderr
    process.stderr.close()  # The command stops when it notices this, also on Windows, which has no gentle signal.
    try:
        if os.name != "nt":
            process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_STOP)
    finally:
        process.kill()
        process.wait()
