package hinge_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io/fs"
	"log"
	"math/big"
	"os"

	"github.com/hinge-relu/hinge"
)

// must ends an example at an error.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A table becomes a network that is proved equal to it.
func Example() {
	ctx := context.Background()
	table := must(hinge.Open(ctx, hinge.Source{Path: "examples/thermistor.csv"}))
	net := must(hinge.Compile(ctx, table, hinge.CompileOptions{}))
	fmt.Println("widths", net.Widths(), "deviation", net.Deviation().RatString())

	var onnx bytes.Buffer
	written := must(net.Write(ctx, &onnx, hinge.ONNX, hinge.WriteOptions{}))
	fmt.Println("within 0.001 in float32:", written.FloatError < 0.001)
	// Output:
	// widths [24] deviation 0
	// within 0.001 in float32: true
}

func ExampleOpen() {
	tax := must(hinge.Open(context.Background(), hinge.Source{
		Path:    "examples/brackets.csv",
		Options: hinge.ReadOptions{Slopes: true},
	}))
	fmt.Println(tax.Domain())
	fmt.Println(must(tax.Eval(big.NewRat(60000, 1)))[0].RatString())
	// Output:
	// income in [0, inf)
	// 11600
}

func ExampleInterpolate() {
	f := must(hinge.Interpolate(must(hinge.ParseNumbers("0, 1, 3")), must(hinge.ParseNumbers("1, 3, 2"))))
	net := must(hinge.Compile(context.Background(), f, hinge.CompileOptions{}))
	must(net.Write(context.Background(), os.Stdout, hinge.Formula, hinge.WriteOptions{}))
	// Output:
	// # A ReLU network with 1 hidden layer and 2 neurons.
	// y(x) = -2 relu(-x + 1) - 0.5 relu(x - 1) + 3
}

// One hidden layer cannot compute the maximum of three numbers.
func ExampleCompile() {
	ctx := context.Background()
	f := must(hinge.Parse("max(x, y, z)"))
	_, err := hinge.Compile(ctx, f, hinge.CompileOptions{Depth: 1})
	fmt.Println(hinge.KindOf(err))

	net := must(hinge.Compile(ctx, f, hinge.CompileOptions{Depth: hinge.LeastDepth}))
	fmt.Println(len(net.Widths()), "layers,", net.Neurons(), "neurons")
	// Output:
	// impossible
	// 2 layers, 7 neurons
}

func ExampleCompose() {
	inner := must(hinge.Max(must(hinge.Parse("x - y")), must(hinge.Parse("2y"))))
	f := must(hinge.Compose(must(hinge.Parse("clamp(u, 0, 1)")), inner))
	fmt.Println(f.Inputs(), must(f.Eval(big.NewRat(1, 2), big.NewRat(1, 3))))
	// Output: [x y] [2/3]
}

func ExampleVerify() {
	ctx := context.Background()
	f, g, err := hinge.OpenBoth(ctx,
		hinge.Source{Path: "examples/network.json"}, hinge.Source{Path: "examples/pruned.json"}, hinge.ReadOptions{Domain: "-1:1"})
	if err != nil {
		log.Fatal(err)
	}
	c := must(hinge.Verify(ctx, f, g, hinge.VerifyOptions{Worst: true}))
	fmt.Println(c.Verdict, "by", c.Gap, "at", c.Witness)
	// Output: different by 1/20 at [1/1 1/1]
}

func ExampleInspect() {
	ctx := context.Background()
	p := must(hinge.Inspect(ctx, must(hinge.Open(ctx, hinge.Source{Path: "examples/controller.json"})), hinge.Work{}))[0]
	fmt.Println(p.Name, "from", p.Min.Value.RatString(), "to", p.Max.Value.RatString())
	fmt.Println(p.Monotone, "with Lipschitz constant", p.Lipschitz)
	// Output:
	// force from -1 to 1
	// [decreasing decreasing] with Lipschitz constant 3/2
}

func ExamplePieces() {
	for piece, err := range hinge.Pieces(context.Background(), must(hinge.Parse("max(x/2, 1)")), hinge.Work{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v x + %v where %v x <= %v\n", piece.F[0][0].RatString(), piece.G[0].RatString(), piece.A[0][0].RatString(), piece.B[0].RatString())
	}
	// Output:
	// 0 x + 1 where 1 x <= 2
	// 1/2 x + 0 where -1 x <= -2
}

func ExampleFunc_Evaluator() {
	e := must(must(hinge.Parse("max(x, 2y)")).Evaluator())
	points, values := []float64{1, 0, 1, 2, -3, -1}, make([]float64, 3)
	if err := e.Eval(points, values); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values)
	// Output: [1 4 -2]
}

func ExampleWangSun() {
	f, err := hinge.Parse("max(x, y, 0)")
	if err != nil {
		log.Fatal(err)
	}
	sums, err := hinge.WangSun(context.Background(), f, hinge.Work{})
	if err != nil {
		log.Fatal(err)
	}
	for _, term := range sums[0] {
		fmt.Printf("%+d min of %v\n", term.Coefficient, term.F)
	}
	// Output:
	// +1 min of [[0/1 0/1] [1/1 0/1] [0/1 1/1]]
	// -1 min of [[0/1 0/1] [1/1 0/1]]
	// -1 min of [[0/1 0/1] [0/1 1/1]]
	// -1 min of [[1/1 0/1] [0/1 1/1]]
	// +1 min of [[1/1 1/1]]
}

// Weights go in and come out exactly, without a file.
func ExampleFromLayers() {
	row := func(text string) []*big.Rat { return must(hinge.ParseNumbers(text)) }
	abs := must(hinge.FromLayers([]hinge.Layer{
		{Weights: [][]*big.Rat{row("1"), row("-1")}, Biases: row("0, 0")},
		{Weights: [][]*big.Rat{row("1, 1")}, Biases: row("0")},
	}))
	c := must(hinge.Verify(context.Background(), abs, must(hinge.Parse("abs(x)")), hinge.VerifyOptions{}))
	fmt.Println(c.Verdict)
	// Output: equal
}

func ExampleNetwork_Layers() {
	net := must(hinge.Compile(context.Background(), must(hinge.Parse("relu(x - 1)/3 + 2")), hinge.CompileOptions{}))
	for _, layer := range must(net.Layers()) {
		fmt.Println(layer.Weights, layer.Biases)
	}
	// Output:
	// [[1/1]] [-1/1]
	// [[1/3]] [2/1]
}

func ExampleFunc_Restrict() {
	f := must(hinge.Parse("max(x, y)"))
	g := must(f.Restrict(hinge.Range{Lo: big.NewRat(0, 1), Hi: big.NewRat(1, 2)}, hinge.Range{Lo: big.NewRat(1, 1)}))
	fmt.Println(g.Domain())
	fmt.Println(must(hinge.Verify(context.Background(), g, must(hinge.Parse("y")), hinge.VerifyOptions{})).Verdict)
	// Output:
	// x in [0, 0.5], y in [1, inf)
	// equal
}

func ExampleWritePlot() {
	var picture bytes.Buffer
	must(hinge.WritePlot(context.Background(), &picture, hinge.PNG, hinge.PlotOptions{}, must(hinge.Parse("abs(x)"))))
	fmt.Println(must(png.DecodeConfig(&picture)).Width > 0)
	// Output: true
}

// An error matches the sentinel of its kind, and its cause.
func Example_errors() {
	_, err := hinge.Open(context.Background(), hinge.Source{Path: "examples/missing.csv"})
	fmt.Println(errors.Is(err, hinge.ErrBadInput), errors.Is(err, fs.ErrNotExist), errors.Is(err, hinge.ErrTimeout))
	// Output: true true false
}
