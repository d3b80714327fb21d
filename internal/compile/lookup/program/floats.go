package program

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
)

// ownRounding pays for computing a bound in float64. Bounds are sums and products of numbers that are not negative,
// so that each operation loses 2^-53 of its result, and no bound takes 2^20 of them in a row.
const ownRounding = 1 + 0x1p-30

// floats is a type of floats. Its values are held as float64.
type floats struct {
	single  bool
	unit    float64 // an operation is off by at most this share of its result,
	tiny    float64 // plus this, if the result underflows
	largest float64

	tooLarge *rat.Rat // a constant that did not fit
}

func floatsOf(t Type) floats {
	if t == Float64 {
		return floats{unit: 0x1p-53, tiny: 0x1p-1022, largest: math.MaxFloat64}
	}
	return floats{single: true, unit: 0x1p-24, tiny: 0x1p-126, largest: math.MaxFloat32}
}

// nearest returns the finite float that is nearest to x.
func (f *floats) nearest(x rat.Rat) float64 {
	if f.single {
		return min(max(float64(ratops.Float32(x)), -f.largest), f.largest)
	}
	return min(max(x.Float64(), -f.largest), f.largest)
}

// next returns the float after x in the direction of a sign. It may be infinite.
func (f *floats) next(x float64, sign int) float64 {
	if f.single {
		return float64(math.Nextafter32(float32(x), float32(math.Inf(sign))))
	}
	return math.Nextafter(x, math.Inf(sign))
}

// ceil returns the least float that is at least x, or +Inf. So a float is at least x exactly if it is at least that.
func (f *floats) ceil(x rat.Rat) float64 {
	near := f.nearest(x)
	if rat.FromFloat(near).Less(x) {
		return f.next(near, 1)
	}
	return near
}

// store returns x as a constant, and how far that is from x.
func (f *floats) store(x rat.Rat) (stored, err float64) {
	stored = f.nearest(x)
	err = distance(rat.FromFloat(stored), x)
	if math.Abs(stored) == f.largest && err > f.unit*f.largest {
		f.tooLarge = &x
	}
	return stored, err
}

func (f *floats) overflowError() error {
	remedy := "scale the data"
	if f.single {
		remedy += ", or use --dtype float64"
	}
	return fault.Inputf("the code needs the constant %s, which is too large for its floats; %s",
		decimal.Value(*f.tooLarge), remedy)
}

// distance returns a float that is at least |a - b|.
func distance(a, b rat.Rat) float64 { return a.Sub(b).Abs().FloatAbove() }

// unlessOverflow returns err, or +Inf if a value that is within err of one of that size may overflow.
func (f *floats) unlessOverflow(size, err float64) float64 {
	if (size+err)*ownRounding < f.largest {
		return err
	}
	return math.Inf(1)
}

// Affine is an affine form in floats.
type Affine struct {
	Terms []Term
	Const float64
}

// Term is a variable times a coefficient that is not 0.
type Term struct {
	Var  int
	Coef float64
}

// Dense returns the coefficients of n variables, and then the constant.
func (a Affine) Dense(n int) []float64 {
	row := make([]float64, n+1)
	for _, t := range a.Terms {
		row[t.Var] = t.Coef
	}
	row[n] = a.Const
	return row
}

// exact returns the form that a stands for.
func (a Affine) exact() linear.Form {
	form := linear.Constant(rat.FromFloat(a.Const))
	for _, t := range a.Terms {
		form.Terms = append(form.Terms, linear.Term{Var: t.Var, Coef: rat.FromFloat(t.Coef)})
	}
	return form
}

func (f *floats) affine(form linear.Form) (a Affine) {
	a.Const, _ = f.store(form.Const)
	for _, t := range form.Terms {
		if coef, _ := f.store(t.Coef); coef != 0 {
			a.Terms = append(a.Terms, Term{t.Var, coef})
		}
	}
	return a
}

// sumError bounds the rounding in computing a, in any order, from variables of at most the given sizes.
// Each product is rounded once, unless its coefficient is 1 or -1, and so is each partial sum.
func (f *floats) sumError(a Affine, sizes []float64) float64 {
	sum, products := math.Abs(a.Const), 0.0
	additions := float64(len(a.Terms))
	if a.Const == 0 {
		additions = max(additions-1, 0)
	}
	for _, t := range a.Terms {
		size := float64(math.Abs(t.Coef) * sizes[t.Var])
		sum += size
		if math.Abs(t.Coef) != 1 {
			products += size + f.tiny/f.unit
		}
	}
	compounding := 1 / (1 - float64((additions+1)*f.unit)) // earlier errors are rounded too
	return f.unlessOverflow(sum, float64(f.unit*(products+float64(additions*sum))*compounding))
}

// formError is sumError plus the error of storing a form as a.
func (f *floats) formError(form linear.Form, a Affine, sizes []float64) float64 {
	lost := form.Sub(a.exact())
	err := lost.Const.Abs().FloatAbove()
	for _, t := range lost.Terms {
		err += float64(t.Coef.Abs().FloatAbove() * sizes[t.Var])
	}
	return err + f.sumError(a, sizes)
}
