package main

import (
	"bytes"
	"context"
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"

	"github.com/hinge-relu/hinge"
)

// statedDomain is A x <= B.
type statedDomain struct {
	A [][]*big.Rat
	B []*big.Rat
}

// judge answers "right" or "wrong": whether a file is within a bound of its source, and defined wherever that is.
// It runs with no mutant on, and asks for no certificate, so the verdict is that of verify's own exact search.
func judge(j job) (verdict string, err error) {
	source, err := open(j.Source)
	if err != nil {
		return "", err
	}
	written, domain, err := bare(j.File)
	if err != nil {
		return "", err
	}
	bound, bounded := new(big.Rat).SetString(j.Bound)
	if !bounded { // a rounded file without a bound on its error claims nothing
		return "right", nil
	}
	right, err := within(source, written, bound)
	if right && len(domain.B) > 0 {
		right, err = holds(domain, source)
	}
	if right {
		return "right", err
	}
	return "wrong", err
}

// bare reads a file without its domain, which would hide a part of the source from verify,
// and without the recipe by which verify would compile the source again.
func bare(path string) (f *hinge.Func, domain statedDomain, err error) {
	data, err := os.ReadFile(path)
	must(err)
	if filepath.Ext(path) == ".json" {
		var keys map[string]json.RawMessage
		must(json.Unmarshal(data, &keys))
		if keys["domain"] != nil {
			must(json.Unmarshal(keys["domain"], &domain))
		}
		delete(keys, "domain")
		delete(keys, "compiled_with")
		data, err = json.Marshal(keys)
		must(err)
	}
	f, err = hinge.Open(context.Background(), hinge.Source{Path: path, Reader: bytes.NewReader(data)})
	return f, domain, err
}

func within(f, g *hinge.Func, bound *big.Rat) (bool, error) {
	c, err := hinge.Verify(context.Background(), f, g, hinge.VerifyOptions{Tolerance: bound})
	return err == nil && c.Verdict != hinge.Different, err
}

// holds reports whether the sum of relu(A x - b) is 0 on every piece of the source.
func holds(domain statedDomain, source *hinge.Func) (bool, error) {
	zero, one := new(big.Rat), big.NewRat(1, 1)
	rows := hinge.Layer{Weights: domain.A}
	sum := hinge.Layer{Weights: make([][]*big.Rat, 1), Biases: []*big.Rat{zero}}
	for _, b := range domain.B {
		rows.Biases = append(rows.Biases, new(big.Rat).Neg(b))
		sum.Weights[0] = append(sum.Weights[0], one)
	}
	excess, err := hinge.FromLayers([]hinge.Layer{rows, sum})
	if err != nil {
		return false, err
	}
	if source.Smooth() { // it has no pieces, but an approximation has its domain
		if source, err = hinge.Approximate(context.Background(), source, one, hinge.Fit{}, hinge.Work{}); err != nil {
			return false, err
		}
	}
	level := make([]*big.Rat, len(source.Inputs()))
	for k := range level {
		level[k] = zero
	}
	var pieces []hinge.Region
	for piece, err := range hinge.Pieces(context.Background(), source, hinge.Work{}) {
		if err != nil {
			return false, err
		}
		piece.F, piece.G = [][]*big.Rat{level}, sum.Biases
		pieces = append(pieces, piece)
	}
	nothing, err := hinge.FromRegions(pieces)
	if err != nil {
		return false, err
	}
	return within(nothing, excess, zero)
}
