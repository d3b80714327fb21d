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
from functions import read_function
from steps import State


def check(certificate: Json) -> None:
    require(certificate["hinge"] == "certificate" and certificate["version"] == 1, "this is no certificate")
    first, second = map(read_function, certificate["functions"])
    require((first.inputs, first.outputs) == (second.inputs, second.outputs), "the functions do not match")
    state = State(first, second.body)
    if certificate["claim"].get("compiled"):
        require(second.body.layers, "the second function is not a network")
    else:
        state.append_rows(second.domain)
    for step in certificate["steps"]:
        state.take(step)
    require(state.ended, "the proof does not end")
    require(max(state.totals) <= Fraction(certificate["claim"]["bound"]), "the totals pass the bound")
    covered = all(row in state.domain or row.range(state.box)[0] >= 0 for row in second.domain)
    require(covered, "the network's domain is too small")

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
