package vnnlib

import (
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/fault"
)

const notBox = "so the inputs do not form a box; keep only bounds such as (<= X_0 1)"

// comparison returns the inputs that a chain such as (<= 0 X_0 1), or its negation, allows.
func (p property) comparison(e expr, negated bool) (bounds, error) {
	relation, args := e.call()
	if len(args) < 2 {
		return nil, e.errorf("%s needs two sides", relation)
	}
	isOutput := func(side expr) bool { return side.mentions(func(word string) bool { return p.outputs[word] }) }
	all := bounds{}
	for i := range args[1:] {
		pair := args[i : i+2]
		if slices.ContainsFunc(pair, isOutput) {
			continue
		}
		if negated && (relation == "=" || len(args) > 2) {
			return nil, e.errorf("this comparison is negated, %s", notBox)
		}
		difference, err := p.arithmetic(e, "-", pair)
		if err != nil {
			return nil, err
		}
		if (relation[0] == '<') != negated {
			difference = difference.Neg()
		}
		if all = all.intersect(nonNegative(difference)); relation == "=" {
			all = all.intersect(nonNegative(difference.Neg()))
		}
	}
	return all, nil
}

// nonNegative returns where f, which has at most one term, is at least 0.
func nonNegative(f linear.Form) bounds {
	switch {
	case !f.IsConstant():
		t := f.Terms[0]
		end := f.Const.Div(t.Coef).Neg()
		return bounds{t.Var: {Lo: end, Hi: end, HasLo: t.Coef.Sign() > 0, HasHi: t.Coef.Sign() < 0}}
	case f.Const.Sign() < 0:
		return nil
	}
	return bounds{}
}

// value returns e as an affine form of at most one input.
func (p property) value(e expr) (linear.Form, error) {
	if e.word == "" {
		op, args := e.call()
		return p.arithmetic(e, op, args)
	}
	if i, ok := p.inputs[e.word]; ok {
		return linear.Variable(i), nil
	}
	x, err := literal.Parse(e.word)
	switch {
	case errors.Is(err, literal.ErrSyntax):
		err = e.errorf("%.40q is neither a finite number with a decimal point nor a declared variable", e.word)
	case err != nil:
		err = e.errorf("%v", err)
	}
	return linear.Constant(x), err
}

func (p property) arithmetic(e expr, op string, args []expr) (linear.Form, error) {
	if len(args) == 0 || !slices.Contains([]string{"+", "-", "*", "/"}, op) {
		return linear.Form{}, e.errorf("expected a number, an input, or + - * / with arguments, but found %.40q", op)
	}
	result, err := p.value(args[0])
	if op == "-" && len(args) == 1 {
		return result.Neg(), err
	}
	for _, arg := range args[1:] {
		var f linear.Form
		if err == nil {
			f, err = p.value(arg)
		}
		switch {
		case err != nil:
			return result, err
		case op == "+":
			result = result.Add(f)
		case op == "-":
			result = result.Sub(f)
		case op == "/" && f.IsZero():
			return result, arg.errorf("division by 0")
		case op == "/" && f.IsConstant():
			result = result.Scale(f.Const.Inv())
		case op == "*" && f.IsConstant():
			result = result.Scale(f.Const)
		case op == "*" && result.IsConstant():
			result = f.Scale(result.Const)
		default:
			return result, e.errorf("this term is not linear, %s", notBox)
		}
		if len(result.Terms) > 1 {
			return result, e.errorf("this ties X_%d to X_%d, %s", result.Terms[0].Var, result.Terms[1].Var, notBox)
		}
		if result.Const.Bits() > fault.MaxConstantBits || !result.IsConstant() && result.Terms[0].Coef.Bits() > fault.MaxConstantBits {
			return result, e.errorf("a computed constant is past the limit of %d bits", fault.MaxConstantBits)
		}
	}
	return result, err
}
