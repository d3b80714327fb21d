package cli

import (
	"context"
	"errors"
	"fmt"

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
		Short: "Take a function apart into its affine pieces",
		Example: `  hinge pieces -e 'max(x, y, 0)'
  hinge pieces examples/network.json --domain -1:1 -o pieces.json
  hinge pieces examples/network.json --along -1,-1:1,1 -o table.csv`,
		RunE: a.run(c.run),
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&c.paths, "output", "o", nil,
		"write `FILE`, by extension: regions as .json, or for one input a table as .csv; repeatable")
	flags.BoolVar(&c.count, "count", false, "only count the cells, which is much quicker")
	a.register(cmd, false)
	return cmd
}

func (c *piecesCommand) run(ctx context.Context) error {
	if c.count && len(c.paths) > 0 {
		return errors.New("--count only counts, so it has nothing to write; leave out --count or -o")
	}
	fs, err := c.open(ctx, 1, 1)
	if err != nil {
		return err
	}
	var census hinge.Census
	var written []hinge.PiecesFile
	c.options.Work = c.work()
	if c.count {
		census, err = hinge.CountPieces(ctx, fs[0], c.options.Work)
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
	}
	return o
}
