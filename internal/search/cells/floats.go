package cells

import "math"

// The float filter.
//
// A row's law is held as floats f beside a size and an error, such that for the
// true law t, with |.| the sum of magnitudes,
//
//	size = |f| as computed,   error >= (1 + 2 maxError) |t - f| + rounding * size.   (1)
//
// rounding is interval.Rounding(n), where n bounds the terms of any row and the
// number of coordinates. So the share rounding * size pays in advance for the
// rounding of whatever sum reads the law next.
//
// A new row is the sum of c_v f_v, hence |t - f| <= sum of |c_v| error_v. That sum
// is computed in floats too, and the factor inflation restores (1) for n < 2^30.
//
// A generator is held as floats g within e < maxError of a positive multiple of
// the true one, in every coordinate, and none of them is much above 1. Then
//
//	|true value - computed f·g| <= error + size * e,                                 (2)
//
// since |t - f| (1 + e) and the rounding of the dot product are both within error.
//
// Every error gets interval.Tiny on top, for underflow, and a weight below that
// is infinite instead. Every test is written so that an infinity or a NaN answers "unsure".
const (
	// maxError is the error of a generator at which it is renewed. It leaves the
	// filter six digits, and lets dozens of splits pass between renewals.
	maxError = 0x1p-20
	// inflation turns a bound on |t - f| into an error as in (1). The half that (1)
	// does not need pays for computing the bound.
	inflation = 1 + 4*maxError
	// overflowGuard times the square of a size joins each error. That is infinite from
	// size 2^512 on, so no dot product with a finite bound can overflow.
	overflowGuard = 0x1p-600
)

// guard returns the share of an error that overflowGuard stands for.
func guard(size float64) float64 { return float64(float64(size*size) * overflowGuard) }

// table holds the laws of all rows by coordinate: entry k*stride + r is
// coordinate k of row r. After the dim coordinates come the errors, then the sizes.
type table struct {
	cells       []float64
	stride, dim int
}

func (t *table) err(r int32) float64  { return t.cells[t.dim*t.stride+int(r)] }
func (t *table) size(r int32) float64 { return t.cells[(t.dim+1)*t.stride+int(r)] }

// wall names the plane row - minus, and the half-space where that is >= 0.
type wall struct{ row, minus int32 }

func (p wall) flipped() wall { return wall{p.minus, p.row} }

// plane is a wall with its law in floats, as in (1).
type plane struct {
	wall
	coefs     []float64
	err, size float64
}

// load stores the law of a wall in p.
func (t *table) load(p *plane, of wall) *plane {
	p.wall = of
	p.err, p.size = 0, 0
	if of.row == none {
		clear(p.coefs)
	} else {
		for k := range p.coefs {
			p.coefs[k] = t.cells[k*t.stride+int(of.row)]
		}
		p.err, p.size = t.err(of.row), t.size(of.row)
	}
	if of.minus != none {
		for k := range p.coefs {
			p.coefs[k] -= t.cells[k*t.stride+int(of.minus)]
		}
		p.err, p.size = p.err+t.err(of.minus), p.size+t.size(of.minus)
	}
	return p
}

// compute fills in the laws of a level's rows, from the rows that the gates before it have picked.
func (w *walker) compute(l int) {
	lv, t := &w.levels[l], &w.table
	w.epochs[l]++
	if lv.width == 0 {
		return
	}
	if lv.dense == nil {
		w.computeSparse(lv)
	} else {
		n := 0
		for i, v := range lv.sources {
			r := w.pick[v]
			w.reads[n] = read{int32(i * lv.width), r}
			n += int(uint32(^r) >> 31) // keep it unless r is none
		}
		combine(t, lv, w.reads[:n])
	}
	finish(t, lv.first, lv.width, w.rounding)
}

// read is a source of a dense level: where its weights start, and the row that holds its law.
type read struct{ weights, row int32 }

func (w *walker) computeSparse(lv *level) {
	t, sum := &w.table, w.sum
	for r := lv.first; r < lv.end; r++ {
		clear(sum)
		from := &w.rows[r]
		for i, c := range from.weights {
			at := int(w.pick[from.terms[i].Var])
			if at == none {
				continue
			}
			for k := range t.dim {
				sum[k] += float64(c * t.cells[at])
				at += t.stride
			}
			sum[t.dim] += float64(math.Abs(c) * t.cells[at])
		}
		for k, v := range sum {
			t.cells[k*t.stride+r] = v
		}
	}
}
