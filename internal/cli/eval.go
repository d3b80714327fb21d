package cli

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

type evalCommand struct {
	*app
	batch   hinge.Batch
	pending []byte // values not yet written
	rows    int
}

func (a *app) eval() *cobra.Command {
	c := &evalCommand{app: a}
	cmd := &cobra.Command{
		Use:   "eval SOURCE (--at X1,X2,...)... | --points FILE [-o FILE] [--float]",
		Short: "Evaluate a function, exactly or in floats",
		Long: `Evaluate a function, exactly unless --float is given. Without -o it prints one line per point,
with the outputs separated by commas. An exact value may be a fraction.`,
		Example: `  hinge eval examples/thermistor.csv --at 10000 --at 4700 --float
  hinge eval examples/controller.json --points examples/states.csv --float -o forces.npy`,
		RunE: a.run(c.run),
	}
	flags := cmd.Flags()
	flags.Var(setter{"X1,X2,...", func(text string) error {
		x, err := hinge.ParseNumbers(text)
		c.batch.Points = append(c.batch.Points, x)
		return err
	}}, "at", "a point; repeatable")
	flags.Var(pathFlag(&c.batch.Path), "points", "a .csv or .npy `FILE` of points, or - for CSV on standard input")
	flags.VarP(pathFlag(&c.batch.Output), "output", "o", "write the values to `FILE`: .csv or .npy")
	flags.BoolVar(&c.batch.Float, "float", false, "evaluate in float64, which is much quicker")
	a.register(cmd, false)
	return cmd
}

func (c *evalCommand) run(ctx context.Context) error {
	if c.batch.Path != "" && c.batch.Points != nil {
		return errors.New("give points with --at or with --points, not both")
	}
	if c.batch.Path == "-" {
		if c.batch.Reader = c.stdin; len(c.list) > 0 && c.list[0].Reader != nil {
			return errors.New("the source and the points cannot both be standard input; put one in a file")
		}
	}
	f, err := c.source(ctx)
	if err != nil {
		return err
	}
	if c.batch.Path == "" && c.batch.Points == nil {
		if len(f.Inputs()) > 0 {
			return fmt.Errorf("give a point with --at, as in --at %s, or a file of them with --points", strings.Repeat(",0", len(f.Inputs()))[1:])
		}
		c.batch.Points = [][]*big.Rat{{}}
	}
	if c.batch.Output == "" || c.json {
		c.batch.Each = c.print
	}
	count, notes, err := hinge.EvalBatch(ctx, f, c.batch)
	if info, statErr := os.Stat(c.batch.Path); err != nil && count == 0 && statErr == nil && info.Mode().IsRegular() && c.common.Delimiter+c.common.Decimal != "" {
		c.batch.Delimiter, c.batch.Decimal = c.common.Delimiter, c.common.Decimal // the points need them as much as the table did
		count, notes, err = hinge.EvalBatch(ctx, f, c.batch)
	}
	if c.warn(notes...); err != nil {
		return err
	}
	document := describe(f, object{"points": count, "deviation": "0"})
	if c.batch.Float {
		document["deviation"] = exact(f.Deviation())
	}
	if c.batch.Output != "" {
		file, text := wrote(c.batch.Output)
		document["files"] = []object{file}
		if c.batch.Each == nil {
			return c.report(document, text, line{"", fmt.Sprintf("one row for each point, %d in all", count)}, f)
		}
	}
	c.setDocument(document)
	return c.flush()
}

// source opens the function. --delimiter and --decimal are for the file of points, unless the source takes them.
func (c *evalCommand) source(ctx context.Context) (*hinge.Func, error) {
	fs, err := c.open(ctx, 1, 1)
	if err != nil && c.batch.Path != "" && c.common.Delimiter+c.common.Decimal != "" {
		c.batch.Delimiter, c.batch.Decimal, c.common.Delimiter, c.common.Decimal = c.common.Delimiter, c.common.Decimal, "", ""
		fs, err = c.open(ctx, 1, 1)
	}
	if err != nil {
		return nil, err
	}
	return fs[0], nil
}

// print adds the values at one point: a line of text, or a list in JSON.
func (c *evalCommand) print(exact []*big.Rat, floats []float64) error {
	if c.json && c.rows > 0 {
		c.pending = append(c.pending, ',')
	}
	if c.rows++; c.json {
		c.pending = append(c.pending, '[')
	}
	for _, x := range floats {
		c.pending = append(strconv.AppendFloat(c.pending, x, 'g', -1, 64), ',')
	}
	for _, x := range exact {
		if c.json {
			c.pending = append(strconv.AppendQuote(c.pending, x.RatString()), ',')
		} else {
			c.pending = append(append(c.pending, plain(x)...), ',')
		}
	}
	if c.pending[len(c.pending)-1] = '\n'; c.json {
		c.pending[len(c.pending)-1] = ']'
	}
	if len(c.pending) < 1<<16 {
		return nil
	}
	return c.flush()
}

// plain writes x exactly: as a decimal if that ends and is no harder to read than the fraction.
func plain(x *big.Rat) string {
	if digits, ends := x.FloatPrec(); ends && digits <= len(x.RatString())+3 {
		return x.FloatString(digits)
	}
	return x.RatString()
}

// flush writes the pending values. In JSON they open the report, which finish closes.
func (c *evalCommand) flush() error {
	text := c.pending
	c.pending = c.pending[:0]
	return c.write(text)
}
