"""A second checker of certificates, which follows docs/certificates.md and shares no code with hinge.

python check.py FILE... prints a line for each file: "valid", or "invalid" and why.
It checks the proof. Unlike hinge, it does not look for keys or spellings that the format forbids.
"""

import hashlib
import json
import sys
from fractions import Fraction
from pathlib import Path

from forms import InvalidError, Json, require
from functions import Body, read_function
from properties import read_property
from steps import State


def replay(state: State, steps: Json, bound: Fraction) -> None:
    for step in steps:
        state.take(step)
    require(state.ended, "the proof does not end")
    require(max(state.totals) <= bound, "the totals pass the bound")


def check_property(certificate: Json) -> None:
    (function,) = map(read_function, certificate["functions"])
    state = State(function, Body())
    state.property = read_property(certificate["claim"]["property"], function.inputs + function.outputs)
    replay(state, certificate["steps"], Fraction(0))


def check_comparison(certificate: Json) -> None:
    first, second = map(read_function, certificate["functions"])
    require((first.inputs, first.outputs) == (second.inputs, second.outputs), "the functions do not match")
    state = State(first, second.body)
    if certificate["claim"].get("compiled"):
        require(second.body.layers, "the second function is not a network")
    else:
        state.append_rows(second.domain)
    replay(state, certificate["steps"], Fraction(certificate["claim"]["bound"]))
    if "side" in certificate["claim"]:
        sense = {"above": 1, "below": -1}[certificate["claim"]["side"]]
        kept = all(2 * sense * shift >= bound for shift, bound in zip(state.shifts, state.totals, strict=True))
        require(kept, "the second function may be on the wrong side")
    covered = all(row in state.domain or row.range(state.box)[0] >= 0 for row in second.domain)
    require(covered, "the network's domain is too small")


def check(certificate: Json) -> None:
    require(certificate["hinge"] == "certificate" and certificate["version"] == 1, "this is no certificate")
    if "property" in certificate["claim"]:
        check_property(certificate)
    else:
        check_comparison(certificate)
    stated = certificate.pop("digest")
    text = json.dumps(certificate, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    require(hashlib.sha256(text.encode()).hexdigest() == stated, "the digest is wrong")


def main() -> None:
    for path in sys.argv[1:]:
        try:
            check(json.loads(Path(path).read_bytes()))
        except (InvalidError, LookupError, ValueError) as error:  # evidence may name what does not exist
            print(f"invalid: {error!r}")
        else:
            print("valid")


if __name__ == "__main__":
    main()
