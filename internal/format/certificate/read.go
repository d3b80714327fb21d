package certificate

import (
	"crypto/sha256"
	"math"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/proof"
)

// decode returns the certificate in text, and the digest that it states.
func decode(text string) (c proof.Certificate, digest string, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	if int64(len(text)) > fault.MaxFileBytes {
		return c, "", fault.Inputf("the file passes the limit of %d GiB", fault.MaxFileBytes>>30)
	}
	(&decoder{text: text}).header()
	c, digest = (&decoder{text: text}).certificate()
	return c, digest, nil
}

// header looks ahead for the keys that say what the file is, since nothing else can be judged in another version.
func (d *decoder) header() {
	start := d.open('{', "a certificate in braces")
	var marked, versioned bool
	for (!marked || !versioned) && d.more() {
		switch key, _ := d.string("a key"); key {
		case "hinge":
			marked = true
			if kind, at := d.string(`"certificate"`); kind != "certificate" {
				d.fail(at, `this is not a certificate: its key "hinge" says %.40q`, kind)
			}
		case "version":
			versioned = true
			d.version()
		default:
			d.skip()
		}
	}
	if !marked {
		d.fail(start, `this is not a certificate: it lacks "hinge": "certificate"`)
	}
}

func (d *decoder) version() {
	at, _ := d.peek()
	if n := d.between(1, math.MaxInt32); n > version {
		d.fail(at, "the file has version %d, and this hinge reads up to version %d; install a newer hinge", n, version)
	}
}

func (d *decoder) certificate() (c proof.Certificate, digest string) {
	var functions []proof.Function
	var functionsAt int
	o := d.object("a certificate")
	for key := range o.keys() {
		switch key {
		case "hinge":
			d.name()
		case "version":
			d.version()
		case "functions":
			functionsAt, _ = d.peek()
			functions = list(d, d.function)
		case "claim":
			c.Claim = d.claim()
		case "steps":
			c.Steps = d.steps()
		case "digest":
			digest = d.digest()
		default:
			o.unknown()
		}
	}
	o.need("version", "functions", "claim", "steps", "digest")
	switch {
	case c.Claim.Property != nil && len(functions) != 1:
		d.fail(functionsAt, "a certificate of a property needs one function, not %d", len(functions))
	case c.Claim.Property == nil && len(functions) != 2:
		d.fail(functionsAt, "a certificate needs two functions, not %d", len(functions))
	}
	copy(c.Functions[:], functions)
	return c, digest
}

func (d *decoder) claim() (c proof.Claim) {
	o := d.object("a claim")
	for key := range o.keys() {
		switch key {
		case "bound":
			c.Bound = d.number()
		case "compiled":
			c.Compiled = d.bool()
		case "side":
			c.Side = d.claimSide()
		case "property":
			c.Property = d.property()
		default:
			o.unknown()
		}
	}
	if c.Property != nil {
		o.only("property", []string{"property"}, nil)
		return c
	}
	o.need("bound")
	return c
}

func (d *decoder) digest() string {
	const want = "a digest of 64 hexadecimal digits in lower case"
	digest, at := d.string(want)
	if len(digest) != 2*sha256.Size || strings.Trim(digest, "0123456789abcdef") != "" {
		d.expected(at, want)
	}
	return digest
}
