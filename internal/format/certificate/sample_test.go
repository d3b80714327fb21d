package certificate_test

import (
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/certificate"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
)

func numbers(text string) (all []rat.Rat) {
	for field := range strings.FieldsSeq(text) {
		all = append(all, literal.MustParse(field))
	}
	return all
}

// form reads coefficients and then a constant.
func form(text string) linear.Form {
	all := numbers(text)
	f := linear.FromDense(all[:len(all)-1], all[len(all)-1])
	if f.IsConstant() {
		f.Terms = nil
	}
	return f
}

func forms(texts ...string) (all []linear.Form) {
	for _, text := range texts {
		all = append(all, form(text))
	}
	return all
}

func written(t testing.TB, c proof.Certificate) string {
	t.Helper()
	var text strings.Builder
	if err := certificate.Write(&text, c); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func read(t testing.TB, text string) certificate.File {
	t.Helper()
	file, err := certificate.Read(text)
	if err != nil {
		t.Fatalf("%v in\n%.2000s", err, text)
	}
	return file
}

func sampleFunction(body proof.Body) proof.Function {
	return proof.Function{
		Inputs:  []string{"x", `a "<µ>" \ name`},
		Outputs: []string{"y"},
		Domain:  forms("1 0 1", "-1 -2/3 5"),
		Body:    body,
	}
}

var (
	sampleNetwork = proof.Body{Network: &proof.Network{
		Layers: [][]linear.Form{forms("1 -1 0", "0 0 3", "0 1/2 -1"), forms("1 0 -7 1/3")},
		Skip:   forms("0 2 0"),
	}}
	sampleRegions = proof.Body{Regions: []proof.Region{
		{Rows: forms("1 0 0", "0 -1 2"), Laws: forms("1 2 3")},
		{Laws: forms("0 0 0")},
	}}
	sampleGrid = proof.Body{Grid: &proof.Grid{
		Axes:    [][]rat.Rat{numbers("0 1"), numbers("-1 1/2 4")},
		Values:  [][]rat.Rat{numbers("1 2 3 4 5 -6")},
		Through: forms("1 0 0", "1 1 1"),
	}}
	sampleSplines = proof.Body{Splines: []*spline.Spline{
		splineops.FromPoints(numbers("0 1 5/2 3"), numbers("1 0 7 -1")),
		splineops.FromPoints(numbers("0 1"), numbers("3 5")),
	}}
	sampleCircuit = proof.Body{
		Circuit: &circuit.Circuit{
			Inputs: 2,
			Gates: []circuit.Gate{
				{Op: circuit.Max, Args: forms("0", "1 0", "0 1 0")},
				{Op: circuit.Min, Args: forms("4", "0 0 1 0")},
				{Op: circuit.Choice, Args: forms("1 -1", "0 0 0 1 0", "2")},
				{Op: circuit.Call, Args: forms("1", "0", "1 0", "0 0 0 0 1 0")},
			},
			Outputs: forms("0 0 0 0 0 1000 0"),
		},
		Callees: []proof.Function{sampleFunction(sampleRegions), sampleFunction(sampleRegions)},
	}
)

var sampleTree = []proof.Case{
	{Kind: proof.OnRegions, Side: 1, Parts: []int{0, 2}},
	{Kind: proof.OnPlane, Plane: form("1 -1 0"), Parts: []int{1}},
	{Kind: proof.OnGate, Side: 1, Index: 3, Parts: []int{0, 1}},
	{Kind: proof.OnGate},
	{Kind: proof.OnRegions},
	{Kind: proof.Empty, Lemmas: []proof.Lemma{{Row: form("-1"), Multipliers: form("2 0 1/2 0")}, {Row: form("1 0")}}},
	{Kind: proof.Hidden, Side: 1, Index: 1},
	{Kind: proof.Hidden},
	{Kind: proof.ByLaws},
	{Kind: proof.ByLattice, Blends: []proof.Blend{{Output: 1, Laws: forms("1 0", "-1 0"), Weights: form("1/2 1/2 0")}}},
}

// sampleSteps has every rule and every kind of evidence. It is well formed, and proves nothing.
var sampleSteps = []proof.Step{
	{Rule: proof.Knots{}, Side: 1, Result: &sampleSplines},
	{Rule: proof.Difference{}, Result: &sampleCircuit},
	{Rule: proof.Normal{
		Plans: map[int]proof.Plan{
			10: {{Operands: []int{0, 1}}, {Operands: []int{3, -1, 2}, Blocks: [][]int{{0}, {1}, {2, 3}}}},
			9:  {},
			2:  {{Operands: []int{1, 0}}},
		},
		Identities: []*proof.Identity{{
			N:      3,
			Linear: numbers("1/2 0 1/2"),
			Terms:  []proof.AbsTerm{{Coef: rat.New(1, 2), Of: proof.PairSum{1, 0, -1}}, {Of: proof.PairSum{27: 5}}},
		}},
	}},
	{Rule: proof.Neurons{Active: []proof.Active{{Layer: 1, Unit: 2, Value: form("1 3")}}}, Result: &sampleNetwork},
	{Rule: proof.Neurons{}, Result: &proof.Body{Network: &proof.Network{
		Layers: [][]linear.Form{{}, forms("0")},
		Skip:   forms("0"),
	}}},
	{Rule: proof.Hats{Lines: [][2]int{{0, 1}, {1, 2}}, Relays: true}},
	{Rule: proof.Rewrite{Inputs: forms("1 0 0", "2 0 1"), Edits: map[int]proof.Edit{
		4: {Extremum: true},
		1: {Merges: []int{2}, Drops: []proof.Drop{{Argument: 1, Average: form("1 0"), Multipliers: form("0 3 0")}}},
		0: {},
	}}},
	{Rule: proof.Rewrite{}},
	{Rule: proof.Regrid{Cuts: sampleGrid.Grid.Axes, Bounds: numbers("1/3")}, Result: &sampleGrid},
	{Rule: proof.Regrid{}, Result: &proof.Body{Grid: &proof.Grid{
		Axes:        [][]rat.Rat{numbers("0 1")},
		Values:      [][]rat.Rat{numbers("1 2")},
		Through:     forms("1 0 0"),
		Multilinear: true,
	}}},
	{Rule: proof.Sum{Outputs: forms("1 1 0"), Parts: []proof.Part{
		{Value: form("0 1 0")},
		{Value: form("1 0"), Steps: []proof.Step{
			{Rule: proof.Calls{Callees: [][]proof.Step{{{Rule: proof.Same{}}}, {}}}},
		}},
	}}},
	{Rule: proof.Minima{Relations: []proof.Relation{
		{Laws: []int{0, 2}, Weights: numbers("1 -1"), Multipliers: form("1 0")},
	}}},
	{Rule: proof.Narrow{Rows: forms("1 0 2"), Tree: sampleTree[:1]}},
	{Rule: proof.Cases{
		Narrow: proof.Narrow{Rows: forms("0 1 2"), Tree: sampleTree},
		Bounds: numbers("0 1/1000"),
		Dual:   []bool{false, true},
	}},
}

var sampleBoxes = []proof.Branch{
	{Kind: proof.OnInput, Index: 1, At: rat.New(-3, 8)},
	{Kind: proof.Refuted},
	{Kind: proof.OnNeuron, Index: 2},
	{Kind: proof.Refuted, Refutations: []proof.Refutation{{Term: 1, Multipliers: form("1 0 2/3 0"), Exact: true}, {}}},
	{Kind: proof.OnInput, At: rat.One, Refutations: []proof.Refutation{{Slopes: form("0 1/2 0")}}},
	{Kind: proof.ByCases, Cases: sampleTree[:3]},
}

// sampleProperty has a text that looks like the key of the digest.
var sampleProperty = proof.Certificate{
	Functions: [2]proof.Function{sampleFunction(sampleNetwork)},
	Claim: proof.Claim{Property: &proof.Property{
		Circuit: &circuit.Circuit{Inputs: 3, Outputs: forms("0 0 1 -2", "1 0")},
		Terms:   [][]proof.Atom{{{Output: 0, Strict: true}, {Output: 1}}, {}},
		Text:    "y <= 2\n" + `"digest":"",`,
	}},
	Steps: []proof.Step{
		{Rule: proof.Compose{}, Result: &sampleCircuit},
		{Rule: proof.Refute{}},
		{Rule: proof.Refute{
			Bound:  rat.New(1, 100),
			Twins:  map[int]int{7: 1, 3: 0, 11: 2},
			Groups: []proof.Group{{Terms: []int{1, 0}, Tree: sampleBoxes}, {Terms: []int{2}, Tree: sampleBoxes[1:2]}},
		}},
	},
}

func sample(first, second proof.Body) proof.Certificate {
	return proof.Certificate{
		Functions: [2]proof.Function{sampleFunction(first), sampleFunction(second)},
		Claim:     proof.Claim{Bound: rat.New(1, 1000), Compiled: second.Network != nil},
		Steps:     sampleSteps,
	}
}

func samples() []proof.Certificate {
	return []proof.Certificate{
		sample(sampleRegions, sampleNetwork),
		sample(sampleCircuit, sampleGrid),
		sample(sampleSplines, sampleNetwork),
		sampleProperty,
	}
}
