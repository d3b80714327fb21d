package rat

// Sum adds up products. It reduces long fractions only once, in Total. The zero value is 0.
type Sum struct {
	short Rat   // the products that are cheap to add as they come
	long  *wide // the other products: signed, and not in lowest terms
}

// AddProduct adds a b.
func (sum *Sum) AddProduct(a, b Rat) {
	if a.wide == nil && b.wide == nil || a.Abs().IsOne() && sum.short.IsZero() {
		sum.short = sum.short.Add(a.Mul(b))
		return
	}
	if sum.long == nil {
		sum.long = new(wide)
		sum.long.d.SetInt64(1)
	}
	s, total := borrow(), sum.long
	defer scratches.Put(s)
	an, ad := a.parts(&s.an, &s.ad)
	bn, bd := b.parts(&s.bn, &s.bd)
	n := s.t.Mul(an, bn)
	if a.Sign() != b.Sign() {
		n.Neg(n)
	}
	// The weights of a network are floats, whose denominators need only a shift.
	shift := total.d.BitLen() + 1 - ad.BitLen() - bd.BitLen()
	if shift >= 0 && isPow2(ad) && isPow2(bd) && isPow2(&total.d) {
		total.n.Add(&total.n, s.w.Lsh(n, uint(shift)))
		return
	}
	d := s.u.Mul(ad, bd)
	g := GCD(&s.g, &total.d, d)
	s.w.Mul(n, s.quo(&s.v, &total.d, g))
	growth := s.quo(&s.v, d, g)
	total.n.Add(s.h.Mul(&total.n, growth), &s.w)
	total.d.Set(s.h.Mul(&total.d, growth))
}

// Total returns the sum.
func (sum *Sum) Total() Rat {
	if sum.long == nil {
		return sum.short
	}
	return FromFraction(&sum.long.n, &sum.long.d).Add(sum.short)
}
