package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table"
	"github.com/hinge-relu/hinge/internal/function"
)

// OpenBoth reads two sources. A common flag applies to each that it fits, and must fit one.
func OpenBoth(ctx context.Context, specs [2]Spec, common Flags) (both [2]*Source, err error) {
	o := &opener{ctx: ctx, link: specs[0].Link, loaded: map[string]*Source{}}
	var requests [2]*request
	for i := range specs {
		release, err := specs[i].load()
		if err != nil {
			return both, err
		}
		both[i], requests[i], err = o.readFitting(specs[i], common)
		release()
		if err != nil {
			return both, err
		}
		specs[i].contents = nil
	}
	// Where names match the inputs, positions in common flags mean the same on both sides.
	aligned := [2]Source{*both[0], *both[1]}
	var byName bool
	if !reshapes(specs[0].Flags) && !reshapes(specs[1].Flags) {
		aligned[0].Func, aligned[1].Func, byName = function.AlignInputs(both[0].Func, both[1].Func)
		aligned[1].Func, _ = function.AlignOutputs(both[0].Func, aligned[1].Func)
	}
	shaped, err := o.shapeBoth([2]*Source{&aligned[0], &aligned[1]}, specs, requests, common)
	if err != nil && byName {
		if plain, plainErr := o.shapeBoth(both, specs, requests, common); plainErr == nil {
			return plain, nil
		}
	}
	return shaped, err
}

func reshapes(f Flags) bool {
	return f["fix"] != nil || f["along"] != nil || f["select"] != nil || f["domain"] != nil || f["assume"] != nil
}

// Groups of flags that may describe the layout of one table and not of the other.
const (
	matrix = 1 << iota
	columns
	slopes
	syntax
	allLayouts = 1<<iota - 1
)

func layoutOf(flag string) int {
	return map[string]int{"grid": matrix, "x": columns, "y": columns, "slopes": slopes, "delimiter": syntax, "decimal": syntax, "header-row": syntax}[flag]
}

// readFitting reads a source, without those common flags for a layout that it does not have.
// Columns that are there are never given up, so that a fault in them is not traded for another function.
func (o *opener) readFitting(spec Spec, common Flags) (*Source, *request, error) {
	given := 0
	for name := range common {
		given |= layoutOf(name)
	}
	var errs [allLayouts + 1]error // by the groups left out
	for without := range errs {
		if without&^given != 0 {
			continue
		}
		r := newRequest(common, spec.Flags)
		maps.DeleteFunc(r.Flags, func(name string, _ []string) bool { return layoutOf(name)&without != 0 && spec.Flags[name] == nil })
		_, lacking := errors.AsType[table.NoColumnError](errs[without&^columns])
		if without&columns != 0 && !lacking && r.Flags["grid"] == nil {
			continue
		}
		s, err := o.read(spec, r)
		if errs[without] = err; err == nil && (without&slopes == 0 || len(s.Inputs) > 1) {
			for name := range common {
				if r.Flags[name] == nil {
					r.misfits[name] = errs[0]
				}
			}
			return s, r, nil
		}
		if !isTable(spec) || fault.KindOf(errs[0]) != fault.Input {
			break
		}
	}
	return nil, nil, errs[0]
}

func (o *opener) shapeBoth(both [2]*Source, specs [2]Spec, requests [2]*request, common Flags,
) (shaped [2]*Source, err error) {
	var misfits [2]map[string]error
	for i, s := range both {
		r := &request{maps.Clone(requests[i].Flags), maps.Clone(requests[i].misfits)}
		var unfixed error
		if own := specs[i].Flags["fix"]; own != nil && common["fix"] != nil {
			r.Flags["fix"], unfixed = fixAlso(own, common["fix"], s.Inputs)
		}
		if own := specs[i].Flags["assume"]; own != nil {
			r.Flags["assume"] = slices.Concat(own, common["assume"])
		}
		if shaped[i], err = s.shaped(o.ctx, r); err == nil {
			err = r.unused(specs[i].Flags)
		}
		if err != nil {
			return shaped, named(specs[i], err)
		}
		if misfits[i] = r.misfits; unfixed != nil {
			misfits[i]["fix"] = fmt.Errorf("--fix: %w", unfixed)
		}
	}
	for _, name := range Names {
		if left, right := misfits[0][name], misfits[1][name]; common[name] != nil && left != nil && right != nil {
			if _, vague := errors.AsType[otherKind](left); vague {
				left = right
			}
			return shaped, fmt.Errorf("a flag fits neither source: %w", left)
		}
	}
	return shaped, nil
}

// fixAlso adds the common values of --fix to a source's own, for the inputs that those leave free.
func fixAlso(own, common, inputs []string) ([]string, error) {
	taken, _ := fixings(own, inputs) // an error is reported when they are applied
	more, err := fixings(common, inputs)
	all := slices.Clone(own)
	for k, value := range more {
		if _, fixed := taken[k]; !fixed {
			all = append(all, fmt.Sprintf("%d=%s", k+1, value.Big().RatString()))
		}
	}
	return all, err
}
