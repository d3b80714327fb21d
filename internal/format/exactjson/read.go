// Package exactjson reads and writes hinge's two JSON formats, the network and
// the regions, without rounding a number. docs/formats.md and docs/regions.md describe them.
package exactjson

import (
	"strings"

	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// version is that of the files written, and the newest that is read.
const version = 1

// Regions is a function given region by region.
type Regions struct {
	Inputs, Outputs []string
	Regions         []partition.Region
}

// Document is the contents of a file. Exactly one of Network and Regions is set.
type Document struct {
	Network *network.Network
	Regions *Regions
	Hint    string // the key "compiled_with": what the file claims, never to be trusted
}

// Read reads a network or regions.
func Read(text string) (doc *Document, err error) {
	defer catch(&err)
	root := parse(text)
	if root.is('[') {
		return &Document{Regions: readRegions(root, object{})}, nil
	}
	top := root.object(`an object with the key "regions" or "layers"`)
	doc = &Document{}
	if hint, ok := top.get("compiled_with"); ok && hint.is('"') {
		doc.Hint = hint.string()
	}
	if kindOf(top) == "network" {
		doc.Network = readNetwork(top)
	} else {
		doc.Regions = readRegions(top.need("regions"), top)
	}
	return doc, nil
}

// CheckSyntax returns the place and cause of the first fault that keeps text from being JSON, or nil.
func CheckSyntax(text string) (err error) {
	defer catch(&err)
	parse(text)
	return nil
}

// catch, when deferred, turns the panic of a failure into its error.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		panic(r)
	}
}

// kindOf returns "network" or "regions", having checked the version.
func kindOf(top object) string {
	_, hasRegions := top.get("regions")
	_, hasLayers := top.get("layers")
	mark, marked := top.get("hinge")
	if !marked && hasRegions == hasLayers {
		top.fail(`this is neither regions nor a network: it needs one of the keys "regions" and "layers"`)
	}
	if v, ok := top.get("version"); ok && marked {
		switch n, ok := v.number().Int64(); {
		case !ok || n < 1:
			v.fail("the version must be a whole number from 1, not %s", v)
		case n > version:
			v.fail("the file has version %d, and this hinge reads up to version %d; install a newer hinge", n, version)
		}
	}
	switch {
	case !marked && hasLayers:
		return "network"
	case !marked:
		return "regions"
	case !mark.is('"') || mark.string() != "network" && mark.string() != "regions":
		mark.fail(`"hinge" must be "network" or "regions", not %s`, mark)
	}
	top.file.long = true
	return mark.string()
}

// names reads the n names under key, or makes them from prefix.
func names(top object, key, prefix string, n int) []string {
	v, ok := top.get(key)
	if !ok {
		return network.Names(prefix, n)
	}
	given := v.strings()
	if len(given) != n {
		v.fail("%q has %d names, but the numbers describe %d", key, len(given), n)
	}
	return given
}

// refuseSlips refuses a key that looks meant for one of the optional keys,
// since ignoring it would change the function.
func refuseSlips(o object, optional ...string) {
	for _, m := range o.members {
		for _, key := range optional {
			if m.key != key && strings.HasPrefix(strings.ToLower(m.key), key) {
				m.fail("unknown key %q; did you mean %q?", m.key, key)
			}
		}
	}
}
