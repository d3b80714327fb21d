package floatops

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestLog10BesideEveryPowerOfTen(t *testing.T) {
	for e := -320; e <= 308; e++ {
		power := math.Pow10(e)
		for _, c := range []struct {
			x           float64
			floor, ceil int
		}{
			{math.Nextafter(power, 0), e - 1, e},
			{power, e, e},
			{math.Nextafter(power, math.Inf(1)), e, e + 1},
			{power / 3, e - 1, e},
		} {
			if FloorLog10(c.x) != c.floor || CeilLog10(c.x) != c.ceil {
				t.Errorf("%v: got %d and %d, want %d and %d", c.x, FloorLog10(c.x), CeilLog10(c.x), c.floor, c.ceil)
			}
		}
	}
}

func TestHypot(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range [][3]float64{
		{0, 0, 0}, {-3, 4, 5}, {0x4p1000, -0x3p1000, 0x5p1000}, {0x3p-1000, 0x4p-1000, 0x5p-1000}, {inf, -inf, inf},
	} {
		if got := Hypot(c[0], c[1]); got != c[2] {
			t.Errorf("Hypot(%v, %v) = %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestCbrt(t *testing.T) {
	for x := 1e-310; math.Abs(x) < 1e308; x *= -1.37 {
		if got, want := Cbrt(x), math.Cbrt(x); !(math.Abs(got/want-1) <= 0x1p-51) {
			t.Fatalf("Cbrt(%v) = %v, want %v", x, got, want)
		}
	}
	for _, x := range []float64{0, -1, math.Inf(1)} {
		if Cbrt(x) != x {
			t.Errorf("Cbrt(%v) = %v", x, Cbrt(x))
		}
	}
}

func TestBearingAscendsWithTheAngle(t *testing.T) {
	last := -2.0
	for degrees := -179; degrees < 180; degrees++ {
		y, x := math.Sincos(float64(degrees) * math.Pi / 180)
		bearing := Bearing(7*y, 7*x)
		turn := math.Abs(Bearing(-y, -x) - bearing)
		if !(last < bearing && bearing < 2) || math.Abs(turn-2) > 1e-15 {
			t.Fatalf("%d degrees: %v after %v, and %v from the opposite", degrees, bearing, last, turn)
		}
		last = bearing
	}
}

func TestNormalIsTheSameOnEveryProcessor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var digest uint64
	for range 200_000 { // about a hundred come from the tail
		digest = 31*digest + math.Float64bits(Normal(random))>>29
	}
	if want := uint64(0xdc154727e12b5d71); digest != want {
		t.Errorf("the draws have the digest %#x, want %#x", digest, want)
	}
}
