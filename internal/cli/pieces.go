package cli

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

type piecesCommand struct {
	*app
	options hinge.PiecesOptions
	paths   []string
	count   bool
}

func (a *app) pieces() *cobra.Command {
	c := &piecesCommand{app: a}
	cmd := &cobra.Command{
		Use:   "pieces SOURCE [-o FILE]... [--count]",
		Short: "Take a function apart into its linear pieces, or write lookup code in C",
		Long: `Take a function apart into its linear pieces, and list them or write them to files.

The extension of FILE gives its format: .c and .h for lookup code with a proved error,
.csv for a table of one input, .json for regions, and .lp for a mixed-integer model.`,
		Example: `  hinge pieces -e 'max(x, y, 0)'
  hinge pieces examples/thermistor.csv --dtype int32 --out-step 0.01 -o examples/ntc.c`,
		RunE: a.run(c.run),
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&c.paths, "output", "o", nil, "write the pieces to `FILE`; repeatable")
	flags.Var(setter{"TYPE", c.setDtype}, "dtype", "the numbers in C: float32 (default), float64 or int32")
	flags.Var(stepsFlag(&c.options.InSteps), "in-step", "with int32: what one count of each input is worth (default 1)")
	flags.Var(stepsFlag(&c.options.OutSteps), "out-step", "with int32: what one count of each output is worth (default 1)")
	approximationFlags(cmd, &c.options.MaxError, &c.options.Fit)
	flags.StringVar(&c.options.Name, "name", "", "the function's `NAME` in .c and .h (default: the file's)")
	flags.StringVar(&c.options.Prefix, "prefix", "", prefixUsage)
	complete(cmd, "dtype", "float32", "float64", "int32")
	flags.BoolVar(&c.count, "count", false, "only count the pieces, which is much quicker")
	a.registerShard(cmd, "with --count: count only the K-th of N shares; K counts from 1")
	a.register(cmd, false)
	return cmd
}

func (c *piecesCommand) setDtype(text string) error {
	c.options.Dtype = hinge.Dtype(text)
	if !slices.Contains([]hinge.Dtype{hinge.Float32, hinge.Float64, hinge.Int32}, c.options.Dtype) {
		return errors.New("give float32, float64 or int32")
	}
	return nil
}

// stepsFlag is a flag for a list of exact numbers.
func stepsFlag(to *[]*big.Rat) setter {
	return once("S,...", "put commas between the steps", func(text string) (err error) {
		*to, err = hinge.ParseNumbers(text)
		return err
	})
}

func (c *piecesCommand) run(ctx context.Context) error {
	if c.count && len(c.paths) > 0 {
		return errors.New("--count only counts, so it has nothing to write; leave out --count or -o")
	}
	if !c.count && c.shard != (hinge.Shard{}) {
		return errors.New("--shard needs --count: the cells of shards add up, but their formulas and files do not")
	}
	fs, err := c.open(ctx, 1, 1)
	if err != nil {
		return err
	}
	var census hinge.Census
	var written []hinge.PiecesFile
	c.options.Work = c.work()
	if c.count && approximates(c.options.MaxError, c.options.Fit) {
		if fs[0], err = hinge.Approximate(ctx, fs[0], c.options.MaxError, c.options.Fit, c.options.Work); err != nil {
			return err
		}
	}
	if c.count {
		census, err = hinge.CountShard(ctx, fs[0], c.shard, c.options.Work)
	} else {
		census, written, err = hinge.ExportPieces(ctx, fs[0], c.options, c.paths...)
	}
	if err != nil {
		return err
	}
	document := object{"cells": census.Cells, "deviation": exact(census.Deviation)}
	if !c.count {
		document["laws"] = census.Laws
	}
	if census.Knots != nil {
		document["knots"] = len(census.Knots)
	} else if len(fs[0].Inputs()) == 1 {
		document["knots"] = nil
	}
	files := []object{}
	paragraphs := []fmt.Stringer{census}
	var warnings []string
	for _, file := range written {
		files = append(files, piecesFileObject(file))
		paragraphs = append(paragraphs, file)
		warnings = append(warnings, file.Warnings...)
	}
	document["files"] = files
	err = c.report(describe(fs[0], document), append(paragraphs, fs[0])...)
	c.warn(warnings...)
	return err
}

func piecesFileObject(file hinge.PiecesFile) object {
	o, _ := wrote(file.Path)
	if format, _ := hinge.FormatOf(file.Path); format == hinge.C {
		o["max_error"] = finite(file.MaxError)
		o["data_bytes"] = file.DataBytes
		o["comparisons"] = file.Comparisons
		o["multiplications"] = file.Multiplications
	}
	return o
}
