package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/source"
)

// Altered is the reason for refusing a certificate whose digest is not that of its contents.
const Altered = "the file was changed after it was written: its digest is not that of its contents"

// Reasons for refusing a certificate that proves something else than was asked.
const (
	NotAPair      = "the certificate is about a property of one function, not about two sources"
	NotAProperty  = "the certificate compares two functions, and proves no property"
	OtherProperty = "the property is not the certificate's. Give the file or the --claim, and each --assume, " +
		"that the certificate was made with"
)

// Mismatch returns the refusal for a source that is not the certificate's function, or nil.
func Mismatch(which int, how function.Difference) *check.Refusal {
	if how == function.None {
		return nil
	}
	ordinal := [2]string{"first", "second"}[which]
	cause := map[function.Difference]string{
		function.OtherNames:  "it has other inputs or outputs",
		function.OtherValues: "its numbers differ. A file of rounded weights is another function: hinge verify compares it",
		function.OtherDomain: "it has another domain. Give the flags that the certificate was made with",
	}[how]
	return &check.Refusal{Reason: fmt.Sprintf("the %s source is not the certificate's %s function: %s", ordinal, ordinal, cause)}
}

// Claim returns what a certificate states, and the part of that which says where.
func Claim(c proof.Certificate) (claim, domain string) {
	first, second := c.Functions[0], c.Functions[1]
	rows := first.Domain
	if !c.Claim.Compiled && len(second.Inputs) == len(first.Inputs) {
		rows = slices.Concat(rows, second.Domain)
	}
	named := function.New(first.Inputs, first.Outputs, function.Circuit{})
	domain = named.PolyhedronText(polytope.Polyhedron{Dim: len(first.Inputs), Rows: rows}.Tidy())
	if first.Regions != nil || second.Regions != nil {
		domain = "the union of the regions, within " + domain
	}
	if first.Mesh != nil || second.Mesh != nil {
		domain = "the simplices of the mesh, within " + domain
	}
	if property := c.Claim.Property; property != nil {
		claim = fmt.Sprintf("for %s, on %s, this never occurs: %s", kindText(first), domain, badCase(first, property))
		if first.Callees != nil {
			claim += ", wherever the regions that are used have values"
		}
		return claim, domain
	}
	relation := "is exactly equal to"
	if !c.Claim.Bound.IsZero() {
		relation = "is within " + literal.Exact(c.Claim.Bound) + " of"
	}
	side := [...]string{" and never above it", "", " and never below it"}[1+cmp.Compare(c.Claim.Side, 0)]
	claim = fmt.Sprintf("%s %s %s%s, on %s", kindText(second), relation, kindText(first), side, domain)
	if first.Callees != nil || second.Callees != nil {
		claim += ", wherever the regions that are used have values"
	}
	if isSmoothFormula(first) || isSmoothFormula(second) { // a proof need not look at a part that cancels, or is times 0
		claim += ", wherever the formula has a value"
	}
	return claim, domain
}

func isSmoothFormula(f proof.Function) bool { return f.Circuit != nil && f.Circuit.Smooth() }

func kindText(f proof.Function) string {
	switch {
	case f.Splines != nil:
		return "a table with " + phrase.Plural(len(splineops.Knots(f.Splines)), "knot")
	case f.Grid != nil && f.Grid.Multilinear && len(f.Grid.Values) > 0:
		return "a multilinear grid of " + phrase.Plural(len(f.Grid.Values[0]), "node")
	case f.Grid != nil && len(f.Grid.Values) > 0:
		return "a grid of " + phrase.Plural(len(f.Grid.Values[0]), "node")
	case f.Mesh != nil:
		return "a mesh of " + phrase.Plural(len(f.Mesh.Points), "point")
	case f.Regions != nil:
		return "a function of " + phrase.Plural(len(f.Regions), "region")
	case f.Network != nil && len(f.Network.Layers) > 0:
		return "a network with " + source.Size(function.NetworkOf(f).Widths())
	}
	return "a formula"
}

// claimed adds what a certificate states.
func (r *page) claimed(c proof.Certificate) {
	claim, _ := Claim(c)
	r.line("Claim", "%s", claim)
	r.line("Function", "%s, %s", phrase.Count(c.Functions[0].Inputs, "input"), phrase.Count(c.Functions[0].Outputs, "output"))
}

// Valid reports a certificate that was replayed, and found to be about so many sources, and perhaps a given property.
func Valid(p *check.Proved, sources int, property bool) string {
	c := p.Certificate()
	var r page
	r.line("Verdict", "valid: the claim is proved, in %s", phrase.Plural(len(c.Steps), "step"))
	if c.Claim.Property == nil {
		r.more([...]string{
			"the functions are those inside the certificate; name your own sources after it to have them compared",
			"the source is the certificate's first function",
			"the sources are the certificate's two functions",
		}[sources])
	} else {
		r.more([...]string{
			"the function is the one inside the certificate; name your own source after it to have it compared",
			"the source is the certificate's function",
		}[sources], map[bool]string{
			false: "the property is the one inside the certificate; give your .vnnlib file or --claim to have it compared",
			true:  "the property is the certificate's",
		}[property])
	}
	r.claimed(c)
	return r.text()
}

// Invalid reports a certificate that was refused.
func Invalid(c proof.Certificate, refusal *check.Refusal) string {
	var r page
	r.line("Verdict", "invalid: %s", refusal.Error())
	r.claimed(c)
	return r.text()
}
