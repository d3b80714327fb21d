// Package mutant switches one mutant on at run time. Each function computes what the source did,
// unless its mutant is the active one.
package mutant

import (
	"cmp"
	"os"
	"strconv"
)

// Active is the number of the mutant that is on, or 0 for none.
var Active, _ = strconv.Atoi(os.Getenv("HINGE_MUTANT"))

// Unchecked has the checker's verdict ignored.
var Unchecked = os.Getenv("HINGE_UNCHECKED") != ""

// Reached has, by number, whether the place of a mutant was run.
var Reached [1 << 16]bool

func on(id int) bool {
	Reached[id] = true
	return id == Active
}

// Pick is a, or else b.
func Pick[T any](id int, a, b T) T {
	if on(id) {
		return b
	}
	return a
}

// Flip is b, or else its opposite.
func Flip[T ~bool](id int, b T) T { return b != T(on(id)) }

// Not is !b, or else b.
func Not[T ~bool](id int, b T) T { return b == T(on(id)) }

// Less is a < b. Mutant id moves the border, and mutant id+1 reverses the order. So do those of the other comparisons.
func Less[T cmp.Ordered](id int, a, b T) bool { return Pick(id+1, Pick(id, a < b, a <= b), a > b) }

// AtMost is a <= b.
func AtMost[T cmp.Ordered](id int, a, b T) bool { return Pick(id+1, Pick(id, a <= b, a < b), a >= b) }

// Greater is a > b.
func Greater[T cmp.Ordered](id int, a, b T) bool { return Less(id, b, a) }

// AtLeast is a >= b.
func AtLeast[T cmp.Ordered](id int, a, b T) bool { return AtMost(id, b, a) }

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Plus is a + b, or else a - b.
func Plus[T number](id int, a, b T) T { return Pick(id, a+b, a-b) }

// Minus is a - b, or else a + b.
func Minus[T number](id int, a, b T) T { return Pick(id, a-b, a+b) }

// Times is a b, or else a + b.
func Times[T number](id int, a, b T) T { return Pick(id, a*b, a+b) }

// Over is a / b, or else a b.
func Over[T number](id int, a, b T) T { return Pick(id, a/b, a*b) }

// Negative is -a, or else a.
func Negative[T number](id int, a T) T { return Pick(id, -a, a) }

// Signed is a, or else -a.
func Signed[T number](id int, a T) T { return Pick(id, a, -a) }

// Constant is c. Mutant id is c + 1, and mutant id+1 is c - 1.
func Constant[T number](id int, c T) T { return Pick(id+1, Pick(id, c, c+1), c-1) }

// Min is min(a, b), or else max(a, b).
func Min[T cmp.Ordered](id int, a, b T) T { return Pick(id, min(a, b), max(a, b)) }

// Max is max(a, b), or else min(a, b).
func Max[T cmp.Ordered](id int, a, b T) T { return Pick(id, max(a, b), min(a, b)) }

// Exact numbers and forms have methods for operators. Each function below returns its own method, or else another.

type additive[T any] interface {
	Add(T) T
	Sub(T) T
}

type multiplicative[T any] interface {
	Mul(T) T
	Div(T) T
}

// Add is a.Add, or else a.Sub.
func Add[T additive[T]](id int, a T) func(T) T { return Pick(id, a.Add, a.Sub) }

// Sub is a.Sub, or else a.Add.
func Sub[T additive[T]](id int, a T) func(T) T { return Pick(id, a.Sub, a.Add) }

// Mul is a.Mul, or else a.Div.
func Mul[T multiplicative[T]](id int, a T) func(T) T { return Pick(id, a.Mul, a.Div) }

// Div is a.Div, or else a.Mul.
func Div[T multiplicative[T]](id int, a T) func(T) T { return Pick(id, a.Div, a.Mul) }

// Neg is a.Neg, or else leaves a as it is.
func Neg[T interface{ Neg() T }](id int, a T) func() T { return Pick(id, a.Neg, func() T { return a }) }

// Abs is a.Abs, or else leaves a as it is.
func Abs[T interface{ Abs() T }](id int, a T) func() T { return Pick(id, a.Abs, func() T { return a }) }

// Inv is a.Inv, or else leaves a as it is.
func Inv[T interface{ Inv() T }](id int, a T) func() T { return Pick(id, a.Inv, func() T { return a }) }

// Below is a.Less, or else the reverse order.
func Below[T interface{ Less(T) bool }](id int, a T) func(T) bool {
	return Pick(id, a.Less, func(b T) bool { return b.Less(a) })
}
