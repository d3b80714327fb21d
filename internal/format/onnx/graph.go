package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// newestOpset is the last version of the specification that the operators were checked against.
const newestOpset = 26

// graph is the state of one symbolic run.
type graph struct {
	*scope    // the innermost
	budget    budget
	dir       fs.FS
	external  map[string]bool // the files that have raised the budget
	functions map[functionName]*onnxpb.FunctionProto
	calls     []*onnxpb.FunctionProto // those that are running
	warnings  []string

	circuit       *circuit.Circuit
	widths        []int  // of each Relu
	paidGates     int    // how many the budget has seen
	stepDepths    []int  // per gate, as far as they were needed
	hasSpareGates bool   // a sort has made gates that may not be read
	smoothPart    string // the first that is not piecewise linear
	activations   map[string]*spline.Spline
}

func newGraph(ctx context.Context, fileSize int, dir fs.FS) *graph {
	g := &graph{
		scope: newScope(0), budget: budget{ctx: ctx}, dir: dir, external: map[string]bool{},
		functions: map[functionName]*onnxpb.FunctionProto{},
		circuit:   circuit.New(0), activations: map[string]*spline.Spline{},
	}
	g.budget.earn(fileSize)
	return g
}

// run returns the graph's outputs.
func (g *graph) run(file *onnxpb.ModelProto) ([]*tensor, error) {
	if err := g.checkOperators(file); err != nil {
		return nil, err
	}
	if err := g.bindInitializers(g.scope, file.Graph); err != nil {
		return nil, err
	}
	for _, input := range file.Graph.Input {
		// Old exporters list their weights among the inputs.
		if g.pending[input.GetName()] == nil {
			if err := g.bindInput(input); err != nil {
				return nil, at(fmt.Sprintf("input %q", input.GetName()), err)
			}
		}
	}
	if err := g.runNodes(file.Graph.Node); err != nil {
		return nil, err
	}
	var outputs []*tensor
	for _, output := range file.Graph.Output {
		t, err := g.output(output.GetName())
		if err != nil {
			return nil, at(fmt.Sprintf("output %q", output.GetName()), err)
		}
		outputs = append(outputs, t)
	}
	return outputs, nil
}

func (g *graph) runNodes(nodes []*onnxpb.NodeProto) error {
	for i, n := range nodes {
		wasSmooth := g.smoothPart != ""
		if err := g.apply(n); err != nil {
			return at(describe(i, n), err)
		}
		if !wasSmooth && g.smoothPart != "" {
			g.smoothPart = describe(i, n) + ": " + g.smoothPart
		}
	}
	return nil
}

// at puts a place before an error.
func at(place string, err error) error { return fault.Inputf("%s: %w", place, err) }

// describe names node i by its own name, or else by its result.
func describe(i int, n *onnxpb.NodeProto) string {
	name := n.GetName()
	if name == "" && len(n.Output) > 0 {
		name = n.Output[0]
	}
	return fmt.Sprintf("node %d (%s %q)", i+1, operatorName(n), name)
}

// checkOperators refuses a foreign operator before any work is spent.
func (g *graph) checkOperators(file *onnxpb.ModelProto) error {
	g.opset = opsetOf(file.OpsetImport, 0)
	for _, f := range file.Functions {
		g.functions[functionName{f.GetDomain(), f.GetName(), f.GetOverload()}] = f
	}
	if g.opset > newestOpset {
		g.warn(fmt.Sprintf("the file has opset %d; its operators are read as opset %d defines them",
			g.opset, newestOpset))
	}
	for i, n := range file.Graph.Node {
		if _, err := g.operatorOf(n); err != nil {
			return at(describe(i, n), err)
		}
	}
	return nil
}

func (g *graph) operatorOf(n *onnxpb.NodeProto) (operator, error) {
	if g.functionOf(n) != nil {
		return operator{call, 0, variadic, takesAnything}, nil
	}
	op, known := operators[operatorName(n)]
	switch {
	case !known:
		return op, errForeign(n)
	case g.opset < 1 && isStandard(n.GetDomain()):
		return op, errors.New("the file does not say which opset defines this operator; export or copy it again")
	}
	return op, nil
}

func errForeign(n *onnxpb.NodeProto) error {
	return fmt.Errorf("the operator %s is not supported; hinge reads piecewise-linear operators and the usual smooth ones, "+
		"so export the model without it", operatorName(n))
}

func (g *graph) warn(message string) {
	if !slices.Contains(g.warnings, message) {
		g.warnings = append(g.warnings, message)
	}
}

// bindInput gives each element of a graph input a variable of the circuit.
func (g *graph) bindInput(input *onnxpb.ValueInfoProto) error {
	if err := g.checkNew(input.GetName()); err != nil {
		return err
	}
	declared := input.Type.GetTensorType()
	if declared.GetShape() == nil {
		return errors.New("no tensor shape is declared, so the number of inputs is unknown; " +
			"export the model with its input shape")
	}
	kind, err := elementOf(int64(declared.GetElemType()))
	if err != nil {
		return err
	}
	shape := make([]int, len(declared.Shape.Dim))
	for i, dim := range declared.Shape.Dim {
		shape[i] = max(int(dim.GetDimValue()), 1) // some exporters write 0 or -1 for a symbolic axis
	}
	t, err := g.build(shape, func(int) (linear.Form, error) {
		g.circuit.Inputs++
		return linear.Variable(g.circuit.Inputs - 1), nil
	})
	if err != nil {
		return err
	}
	t.element, t.varies, g.values[input.GetName()] = kind, true, t
	return nil
}

// output returns a value with its elements spelled out and paid for.
func (g *graph) output(name string) (*tensor, error) {
	results, err := g.results(name)
	if err != nil {
		return nil, err
	}
	t := results[0]
	if t.isSequence {
		return nil, errors.New("it is not a tensor but a sequence; export the model with its parts as outputs")
	}
	if t.notFinite != nil {
		return nil, t.notFinite
	}
	return g.build(t.shape, func(i int) (linear.Form, error) { return t.at(i), nil })
}

// apply runs one node.
func (g *graph) apply(source *onnxpb.NodeProto) error {
	op, err := g.operatorOf(source)
	if err != nil {
		return err
	}
	n, err := g.newNode(source, op)
	if err != nil {
		return err
	}
	result, err := op.run(n)
	if n.err != nil { // a bad attribute explains whatever followed from it
		return n.err
	}
	if err != nil {
		return err
	}
	for _, a := range source.Attribute {
		if n.attributes[a.GetName()] != nil {
			return fmt.Errorf("the attribute %q is not supported; export the model without it", a.GetName())
		}
	}
	if result.element == nil { // the operator computes in the type of its arguments
		result.element, result.varies = cmp.Or(n.resultType, n.element()), n.varies()
	}
	for i, name := range source.Output {
		switch err := g.checkNew(name); {
		case name == "":
		case err != nil:
			return err
		case i == 0:
			g.values[name] = result
		case i <= len(n.later):
			g.values[name] = n.later[i-1]
		default:
			g.pending[name] = refuseLaterResult
		}
	}
	return nil
}

// refuseLaterResult stands for a result such as a mask, which may be declared but not used.
func refuseLaterResult() (*tensor, error) {
	return nil, errors.New("only the first result of a node is supported; export the model without this one")
}
