package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

// sources is the sources of a command, in the order in which they were typed, and the flags for reading them.
type sources struct {
	list     []hinge.Source
	formulas []placed
	common   hinge.ReadOptions
	sides    [2]hinge.ReadOptions
}

// placed is a formula, and how many paths came before it.
type placed struct {
	text  string
	after int
}

// setter is a flag that calls a function.
type setter struct {
	kind string
	set  func(value string) error
}

func (s setter) Type() string           { return s.kind }
func (s setter) String() string         { return "" }
func (s setter) Set(value string) error { return s.set(value) }

// readFlags lists the flags for reading a source, the most common first.
var readFlags = []struct{ name, kind, usage string }{
	{"domain", "LO:HI,...", "the range of each input, as in 0:1,-2:2 or x=0:1, or a .vnnlib file"},
	{"x", "COL", "an input column, by name or position; repeat it for a grid"},
	{"y", "COL", "an output column; repeatable"},
	{"grid", "", "the table is a matrix: input 1 runs down, and input 2 across"},
	{"scattered", "", "the rows are points anywhere, in 2 or 3 inputs"},
	{"slopes", "", "y is the slope right of x, and the function is 0 at the first x"},
	{"outside", "RULE", "beyond the data: extend (default for tables), hold (grids), repeat"},
	{"between", "RULE", "between a grid's nodes: triangles (default) or multilinear"},
	{"duplicates", "RULE", "for one x with different y: refuse (default), first, last or mean"},
	{"sheet", "S", "the sheet of a workbook"},
	{"header-row", "N", "the line of a table's header"},
	{"delimiter", "C", "a table's separator, if it is ambiguous"},
	{"decimal", "C", "a table's decimal mark, if it is ambiguous"},
	{"select", "K,...", "keep these outputs, by name or position"},
	{"fix", "K=V,...", "set inputs to constants and drop them"},
	{"along", "P:Q", "take the segment from point P to point Q, as a function of t"},
	{"assume", "CONDITION", "narrow the domain, as in 'x + y <= 1 and x >= 0'; repeatable"},
	{"input-name", "NAME", "rename the inputs, in order; give it once for each"},
	{"output-name", "NAME", "rename the outputs, in order; give it once for each"},
	{"data-tol", "E", "how far regions may disagree (default: 1e-9 of the output's size)"},
	{"scaling", "RULE", "apply (default) or ignore the scaling in a .nnet header"},
}

// register adds the flags for reading one source, or two.
func (s *sources) register(cmd *cobra.Command, two bool) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(setter{"FORMULA", func(text string) error {
		s.formulas = append(s.formulas, placed{text, flags.NArg()})
		return nil
	}}, "expression", "e", "a formula in place of a file, as in 'max(x, 2y)'")
	for _, f := range readFlags {
		value := setter{f.kind, func(value string) error { return s.common.Set(f.name, value) }}
		if f.name == "domain" {
			value = once(f.kind, "list the ranges with commas, as in --domain 0:1,-2:2", value.set)
		}
		flag := flags.VarPF(value, f.name, "", f.usage)
		if f.name != "domain" {
			flag.Annotations = map[string][]string{readingAnnotation: {"true"}}
		}
		if f.kind == "" {
			flag.NoOptDefVal, flag.Value = "true", setter{"bool", flag.Value.Set}
		}
	}
	complete(cmd, "between", "triangles", "multilinear")
	complete(cmd, "outside", "extend", "hold", "repeat")
	complete(cmd, "duplicates", "refuse", "first", "last", "mean")
	complete(cmd, "scaling", "apply", "ignore")
	for i, side := range []string{"left", "right"} {
		if !two {
			break
		}
		flags.Var(setter{"FLAG=VALUE", func(text string) error {
			name, value, found := strings.Cut(text, "=")
			if !found {
				value = map[string]string{"grid": "true", "scattered": "true", "slopes": "true"}[strings.TrimLeft(name, "-")]
			}
			return s.sides[i].Set(name, value)
		}}, side, "apply a flag for reading to the "+[]string{"first", "second"}[i]+" source alone; repeatable")
		var names []string
		for _, f := range readFlags {
			names = append(names, f.name+"=")
		}
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(side, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)))
	}
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (s *sources) collect(paths []string, stdin io.Reader) error {
	for _, path := range paths {
		source := hinge.Source{Path: path}
		switch path {
		case "":
			return errors.New("the path of a source is empty")
		case "-":
			source.Reader = stdin
		}
		s.list = append(s.list, source)
	}
	for i, f := range s.formulas {
		s.list = slices.Insert(s.list, f.after+i, hinge.Source{Formula: f.text})
	}
	return nil
}

// open reads between least and most sources.
func (a *app) open(ctx context.Context, least, most int) (fs []*hinge.Func, err error) {
	switch n := len(a.list); {
	case n < least || n > most:
		want := map[int]string{2: "one source", 3: "one source or two", 4: "two sources"}[least+most]
		return nil, fmt.Errorf("this command takes %s, but got %d; a source is a file, - for standard input, or -e 'FORMULA' in quotes", want, n)
	case n == 1 && !reflect.DeepEqual(a.sides, [2]hinge.ReadOptions{}):
		return nil, errors.New("--left and --right need two sources")
	case n == 1:
		fs = make([]*hinge.Func, 1)
		a.list[0].Options = a.common
		fs[0], err = hinge.Open(ctx, a.list[0])
	case a.list[0].Reader != nil && a.list[1].Reader != nil:
		return nil, errors.New("only one source can be standard input")
	default:
		fs = make([]*hinge.Func, 2)
		a.list[0].Options, a.list[1].Options = a.sides[0], a.sides[1]
		fs[0], fs[1], err = hinge.OpenBoth(ctx, a.list[0], a.list[1], a.common)
	}
	if err != nil {
		return nil, err
	}
	a.functions = fs
	a.noteSuggestedDomain(fs)
	a.warn(append(fs[0].Warnings(), fs[len(fs)-1].Warnings()...)...)
	return fs, nil
}
