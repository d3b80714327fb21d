package formula

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// longSum is the number of terms from which a named value becomes a total. A shorter one is cheaper to copy.
const longSum = 64

// total is a long sum that is not written out until its terms are needed: scale times an earlier total, plus own.
// So n statements that each add a term to the one before take time linear in n.
type total struct {
	builder *builder
	earlier *total // nil once own is the whole sum
	scale   rat.Rat
	own     linear.Form

	start, added int // the terms of the last sum that was written out, and those added since
}

// named returns v as a definition keeps it.
func (b *builder) named(v value) value {
	v.checkNumber()
	if v.total == nil && len(v.form.Terms) >= longSum {
		return value{total: &total{builder: b, own: v.form, start: len(v.form.Terms)}}
	}
	return v
}

func (t *total) length() int { return t.start + t.added }

// plus returns scale t + f.
func (t *total) plus(scale rat.Rat, f linear.Form) *total {
	if scale.IsOne() && f.IsZero() {
		return t
	}
	t.builder.spend(1)
	next := &total{t.builder, t, scale, f, t.start, t.added + max(1, len(f.Terms))}
	// Writing out at every doubling costs a constant per term, and bounds the walk for any use by the size of the sum.
	if next.added > next.start {
		next.form()
	}
	return next
}

// form writes the sum out.
func (t *total) form() linear.Form {
	if t.earlier == nil {
		return t.own
	}
	var s sum
	scale := rat.One
	for part := t; part != nil; part = part.earlier {
		t.builder.add(&s, scale, part.own)
		scale = t.builder.checked(scale.Mul(part.scale))
	}
	whole := t.builder.total(&s)
	*t = total{builder: t.builder, own: whole, start: len(whole.Terms)}
	return whole
}
