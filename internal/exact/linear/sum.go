package linear

import "github.com/hinge-relu/hinge/internal/exact/rat"

// Sum adds up many forms in time nearly linear in their total size. The zero value is 0.
type Sum struct {
	terms  []Term
	merged int // len(terms) after the last merge of like terms
	c      rat.Rat
}

// Add adds c f.
func (s *Sum) Add(c rat.Rat, f Form) {
	if c.IsZero() {
		return
	}
	for _, t := range f.Terms {
		s.terms = append(s.terms, Term{t.Var, t.Coef.Mul(c)})
	}
	s.c = s.c.Add(c.Mul(f.Const))
	if len(s.terms) > 4*s.merged+4096 {
		s.terms = FromTerms(s.terms, rat.Zero).Terms
		s.merged = len(s.terms)
	}
}

// Form returns the total and resets s to 0.
func (s *Sum) Form() Form {
	f := FromTerms(s.terms, s.c)
	*s = Sum{}
	return f
}

// Take is Form for one sum after another: s keeps its memory, and the total gets just what it needs.
func (s *Sum) Take() Form {
	f := FromTerms(s.terms, s.c)
	f.Terms = append([]Term(nil), f.Terms...)
	*s = Sum{terms: s.terms[:0]}
	return f
}

// Set numbers distinct forms in the order in which they are first added. The zero value is empty.
type Set struct {
	Forms []Form
	index map[uint64]int // open addressing on the hash
}

// Add returns the number of f, and whether it is new.
func (s *Set) Add(f Form) (number int, added bool) {
	number, slot := s.probe(f)
	if number >= 0 {
		return number, false
	}
	if s.index == nil {
		s.index = map[uint64]int{}
	}
	s.index[slot] = len(s.Forms)
	s.Forms = append(s.Forms, f)
	return len(s.Forms) - 1, true
}

// Find returns the number of f, if it was added.
func (s *Set) Find(f Form) (number int, ok bool) {
	number, _ = s.probe(f)
	return number, number >= 0
}

func (s *Set) probe(f Form) (number int, slot uint64) {
	for slot = f.Hash(); ; slot++ {
		i, used := s.index[slot]
		if !used {
			return -1, slot
		}
		if s.Forms[i].Equal(f) {
			return i, slot
		}
	}
}
