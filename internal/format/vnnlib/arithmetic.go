package vnnlib

import (
	"errors"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// value returns e as an affine form of the inputs and outputs.
func (r *reader) value(e expr) (linear.Form, error) {
	if e.word == "" {
		op, args := e.call()
		return r.arithmetic(e, withHyphens(op), args)
	}
	if v, declared, err := r.variable(e); declared {
		return linear.Variable(v), err
	}
	x, err := literal.Parse(withHyphens(e.word))
	switch {
	case errors.Is(err, literal.ErrSyntax):
		err = e.errorf("%.40q is neither a finite number with a decimal point nor a declared variable", e.word)
	case err != nil:
		err = e.errorf("%v", err)
	}
	return linear.Constant(x), err
}

// withHyphens replaces the minus sign of typeset text.
func withHyphens(word string) string { return strings.ReplaceAll(word, "\u2212", "-") }

func (r *reader) arithmetic(e expr, op string, args []expr) (linear.Form, error) {
	if len(args) == 0 || !slices.Contains([]string{"+", "-", "*", "/"}, op) {
		return linear.Form{}, e.errorf("expected a number, a variable, or + - * / with arguments, but found %.40q", op)
	}
	operands := make([]linear.Form, len(args))
	for i, arg := range args {
		var err error
		if operands[i], err = r.value(arg); err != nil {
			return linear.Form{}, err
		}
	}
	switch {
	case op == "*" || op == "/":
		return product(e, op, operands)
	case op == "-" && len(operands) == 1:
		return operands[0].Neg(), nil
	}
	result, err := sum(e, operands[1:])
	if err != nil {
		return result, err
	}
	sign := rat.One
	if op == "-" {
		sign = sign.Neg()
	}
	result = operands[0].AddScaled(sign, result)
	return result, withinLimit(e, result)
}

// sum adds by halves, so that a long sum takes little time, and no number grows far past the limit unnoticed.
func sum(e expr, operands []linear.Form) (linear.Form, error) {
	switch len(operands) {
	case 0:
		return linear.Form{}, nil
	case 1:
		return operands[0], nil
	}
	first, err := sum(e, operands[:len(operands)/2])
	if err != nil {
		return first, err
	}
	second, err := sum(e, operands[len(operands)/2:])
	if err != nil {
		return second, err
	}
	total := first.Add(second)
	return total, withinLimit(e, total)
}

func product(e expr, op string, operands []linear.Form) (linear.Form, error) {
	result := operands[0]
	for _, f := range operands[1:] {
		switch {
		case op == "/" && f.IsZero():
			return result, e.errorf("division by 0")
		case op == "/" && f.IsConstant():
			result = result.Scale(f.Const.Inv())
		case op == "*" && f.IsConstant():
			result = result.Scale(f.Const)
		case op == "*" && result.IsConstant():
			result = f.Scale(result.Const)
		default:
			return result, e.errorf("this term is not linear; multiply or divide a variable only by a constant")
		}
		if err := withinLimit(e, result); err != nil {
			return result, err
		}
	}
	return result, nil
}

// withinLimit refuses a form whose numbers have grown too long. Its coefficients count together, beyond the length
// of a number as typed, since one long factor makes all of them long.
func withinLimit(e expr, f linear.Form) error {
	const typed = 4 * (fault.MaxDigits + fault.MaxExponent) // bits
	excess := 0
	for _, t := range f.Terms {
		excess += max(t.Coef.Bits()-typed, 0)
	}
	if max(excess+typed, f.Const.Bits()) > fault.MaxConstantBits {
		return e.errorf("a computed constant is past the limit of %d bits", fault.MaxConstantBits)
	}
	return nil
}
