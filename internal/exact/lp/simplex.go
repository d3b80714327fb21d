package lp

import "math"

// kind is the range of a variable of the dictionary.
type kind uint8

const (
	free     kind = iota
	positive      // [0, inf)
	unit          // [0, 1]
)

// table holds the numbers of a dictionary, as floats or as integers. Row i < m
// gives a basic variable and row m the objective, as column j < n times a
// nonbasic variable, plus the constant in column n. Nonbasic variables are 0.
type table interface {
	sign(i, j int) int
	approx(i, j int) float64
	aboveOne(i int) bool // the constant of row i exceeds 1
	// sooner compares how far nonbasic j can grow before row a, or row b,
	// reaches a bound. Row -1 stands for the step 1.
	sooner(a, b, j int) int
	pivot(i, j int)
	flipColumn(j int, k kind) // v becomes 1 - v if it is a unit, else -v
	flipRow(i int)            // v becomes 1 - v
}

// simplex is the bounded-variable simplex method on either kind of table.
// Variables 0 to n-1 are the unknowns, and n+i is the slack of row i.
type simplex struct {
	table
	m, n     int
	kinds    []kind
	flipped  []bool
	basic    []int // by row
	nonbasic []int // by column
	pivots   int
	limit    int             // give up after this many pivots; 0 for never
	done     <-chan struct{} // give up once this is closed; nil for never
}

func newSimplex(t table, m int, kinds []kind) *simplex {
	n := len(kinds)
	s := &simplex{
		table:    t,
		m:        m,
		n:        n,
		kinds:    make([]kind, n+m),
		flipped:  make([]bool, n+m),
		basic:    make([]int, m),
		nonbasic: make([]int, n),
	}
	for j := range n {
		s.kinds[j] = kinds[j]
		s.nonbasic[j] = j
	}
	for i := range m {
		s.kinds[n+i] = positive
		s.basic[i] = n + i
	}
	return s
}

// bland reports whether to choose by least index (Bland's rule), which is slow but cannot cycle.
func (s *simplex) bland() bool {
	const pivotsPerVariable = 4 // a program that does not cycle seldom needs more than two
	return s.pivots > pivotsPerVariable*(s.m+s.n)
}

func (s *simplex) exhausted() bool {
	if s.done != nil {
		select {
		case <-s.done:
			return true
		default:
		}
	}
	return s.limit > 0 && s.pivots > s.limit
}

func (s *simplex) exchange(i, j int) {
	s.pivot(i, j)
	s.basic[i], s.nonbasic[j] = s.nonbasic[j], s.basic[i]
	s.pivots++
}

func (s *simplex) flipNonbasic(j int) {
	v := s.nonbasic[j]
	s.flipColumn(j, s.kinds[v])
	s.flipped[v] = !s.flipped[v]
}

func (s *simplex) flipBasic(i int) {
	s.flipRow(i)
	s.flipped[s.basic[i]] = !s.flipped[s.basic[i]]
}

// solve returns the status and, for Infeasible, the row that cannot reach 0,
// or, for Unbounded, the column that can grow forever.
func (s *simplex) solve() (Status, int) {
	for i := s.violated(); i >= 0 && !s.exhausted(); i = s.violated() {
		j := s.raising(i)
		if j < 0 {
			return Infeasible, i
		}
		s.exchange(i, j)
	}
	for j := s.improving(); j >= 0 && !s.exhausted(); j = s.improving() {
		i, ok := s.blocking(j)
		switch {
		case !ok:
			return Unbounded, j
		case i < 0:
			s.flipNonbasic(j)
			s.pivots++
		default:
			if s.sign(i, j) > 0 {
				s.flipBasic(i)
			}
			s.exchange(i, j)
		}
	}
	return Optimal, 0
}

// violated returns a row whose variable is out of range, turned so that it is negative, or -1.
func (s *simplex) violated() int {
	best, worst := -1, math.Inf(-1)
	for i, v := range s.basic {
		if s.kinds[v] == unit && s.aboveOne(i) {
			s.flipBasic(i)
		}
		if s.kinds[v] == free || s.sign(i, s.n) >= 0 {
			continue
		}
		score := s.score(v, i, s.n)
		if best < 0 || score > worst {
			best, worst = i, score
		}
	}
	return best
}

// score ranks variable v as a choice, by the size of an entry or by Bland's rule.
func (s *simplex) score(v, i, j int) float64 {
	if s.bland() {
		return -float64(v)
	}
	return math.Abs(s.approx(i, j))
}

// raising returns a column that raises row i at the least loss of objective, or -1.
func (s *simplex) raising(i int) int {
	const (
		priority = 1e100 // a free variable goes first, since it never has to leave the basis again
		noLoss   = 1e-9  // keeps the ratio finite for a column that costs nothing
	)
	best, top := -1, math.Inf(-1)
	for j, v := range s.nonbasic {
		sign := s.sign(i, j)
		if sign == 0 || sign < 0 && s.kinds[v] != free {
			continue
		}
		score := s.score(v, i, j)
		if s.kinds[v] == free {
			score = float64(math.Abs(s.approx(i, j))*priority) + 1
		} else if !s.bland() {
			score /= noLoss + math.Abs(s.approx(s.m, j))
		}
		if best < 0 || score > top {
			best, top = j, score
		}
	}
	return best
}

// improving returns a column that raises the objective as it grows, or -1.
func (s *simplex) improving() int {
	best, top := -1, math.Inf(-1)
	for j, v := range s.nonbasic {
		sign := s.sign(s.m, j)
		if sign == 0 || sign < 0 && s.kinds[v] != free {
			continue
		}
		score := s.score(v, s.m, j)
		if best < 0 || score > top {
			best, top = j, score
		}
	}
	if best >= 0 && s.sign(s.m, best) < 0 {
		s.flipNonbasic(best)
	}
	return best
}

// blocking returns the row that first stops column j from growing, or -1 for its own bound.
func (s *simplex) blocking(j int) (row int, ok bool) {
	holder := s.nonbasic[j] // the variable that stops it so far
	row = -1
	ok = s.kinds[holder] == unit
	for i, v := range s.basic {
		sign := s.sign(i, j)
		if sign == 0 || s.kinds[v] == free || sign > 0 && s.kinds[v] != unit {
			continue
		}
		if ok {
			order := s.sooner(i, row, j)
			if order > 0 || order == 0 && v > holder {
				continue
			}
		}
		row, holder = i, v
		ok = true
	}
	return row, ok
}

// adopt moves s, which has not pivoted yet, to the basis that guide ended in, as far as that basis is regular.
func (s *simplex) adopt(guide *simplex) {
	leaves := make([]bool, s.n+s.m)
	for _, v := range guide.nonbasic {
		leaves[v] = true
	}
	for j := range s.n {
		if guide.flipped[j] && s.kinds[j] == unit {
			s.flipNonbasic(j)
		}
	}
	for j := 0; j < s.n && !s.exhausted(); j++ {
		for i := 0; i < s.m && !leaves[j]; i++ {
			if leaves[s.basic[i]] && s.sign(i, j) != 0 {
				s.exchange(i, j)
				break
			}
		}
	}
}
