//go:build !(amd64 || arm64) || purego

package evaluate

var kernelNames = [...]string{portable: "portable"}

func bestKernel() kernel { return portable }

func (t *table) eval(_ kernel, in, out []float64) { t.evalPortable(in, out) }

func (s *step[T]) affine(_ kernel, b block[T]) {
	s.tiles.evalPortable(b)
	s.rows.evalPortable(b)
}
