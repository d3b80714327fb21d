package hinge_test

import (
	"math/big"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func TestPiecesAndEvalAgreeWithOracle(t *testing.T) {
	oracleRun(t, 300, func(t *testing.T, r oracleMaker, dim int) {
		s := r.source(dim)
		r.confine(dim, &s)
		faces := s.model.faces(dim)
		f, err := s.open(t)
		if (err != nil) != (faces == nil) {
			t.Fatalf("%v%d faces, and the error %v", s, len(faces), err)
		} else if err != nil {
			return
		}
		for _, face := range faces {
			x := face.corners[0][:dim]
			point := make([]*big.Rat, dim)
			for k := range point {
				point[k] = x[k].Big()
			}
			want, _ := s.model.at(x)
			if y, err := f.Eval(point...); err != nil || y[0].Cmp(want.Big()) != 0 {
				t.Fatalf("%vat %v: got %v and %v, want %v", s, x, y, err, want)
			}
		}
		var shapes [][]linear.Form
		var laws []linear.Form
		for piece, err := range hinge.Pieces(t.Context(), f, hinge.Work{}) {
			if err != nil {
				t.Fatalf("%v%v", s, err)
			}
			var rows []linear.Form
			for i, a := range piece.A {
				rows = append(rows, linear.FromDense(oraclePoint(a), rat.Zero).Neg().Shift(rat.FromBig(piece.B[i])))
			}
			shapes, laws = append(shapes, rows), append(laws, linear.FromDense(oraclePoint(piece.F[0]), rat.FromBig(piece.G[0])))
		}
		if census, err := hinge.CountPieces(t.Context(), f, hinge.Work{}); err != nil || census.Cells != int64(len(laws)) {
			t.Fatalf("%vcounted %d of %d cells: %v", s, census.Cells, len(laws), err)
		}
		pieces := oracleRegions(dim, shapes, laws)
		// Where only one of the two is defined, the law is 1.
		mismatch := oracleModel(func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
			a, inSource := s.model(sign, x)
			b, inPieces := pieces.model(sign, x)
			if inSource != inPieces {
				return linear.Constant(rat.One), true
			}
			return a.Sub(b), inSource
		}).faces(dim)
		if s.ragged { // flat regions are not cells
			mismatch = inspectTop(mismatch)
		}
		if gap := oracleSup(mismatch, 1, -1); gap == nil || gap.Sign() != 0 {
			t.Fatalf("%vhas the pieces %v", s, pieces)
		}
		if top := inspectTop(faces); dim > 0 && len(top[0].corners) > dim {
			for _, law := range laws {
				if !slices.ContainsFunc(top, func(face oracleFace) bool { return face.law.Equal(law) }) {
					t.Fatalf("%vnowhere has the law %v", s, law)
				}
			}
		}
	})
}

func TestPiecesKnownCounts(t *testing.T) {
	for file, want := range map[string]int64{
		"random_1-64-64-1.onnx": 93, "random_2-8-8-1.onnx": 38, "random_2-32-32-1.onnx": 1026, "rescaled_2-32-32-1.onnx": 1026, "random_4-16-16-1.onnx": 5231,
		"zero_bias_2-32-32-1.onnx": 134, "triple_points.onnx": 108, "identity_pair.onnx": 4, "thin_spike.json": 8,
	} {
		f := verifyOpen(t, "cases/networks/"+file, hinge.ReadOptions{Domain: "-1:1"})
		if c, err := hinge.CountPieces(t.Context(), f, hinge.Work{}); err != nil || c.Cells != want {
			t.Errorf("%s has %d cells, not %d: %v", file, want, c.Cells, err)
		}
	}
}

func TestPiecesRoundTrip(t *testing.T) {
	for _, domain := range []string{"", "-1:1", "0:,-1:1", "0.5:0.5,-1:1"} {
		f, path := verifyOpen(t, "cases/networks/triple_points.onnx", hinge.ReadOptions{Domain: domain}), filepath.Join(t.TempDir(), "pieces.json")
		if _, err := hinge.SavePieces(t.Context(), f, hinge.Work{}, path); err != nil {
			t.Fatal(err)
		}
		g, err := hinge.Open(t.Context(), hinge.Source{Path: path})
		if err != nil {
			t.Fatal(err)
		}
		if c, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{}); err != nil || c.Verdict != hinge.Equal {
			t.Errorf("on %q: %v\n%v", domain, err, c)
		}
	}
}
