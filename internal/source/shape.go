package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// misfit is an error in a flag that may yet fit another source.
type misfit struct{ error }

func misfitf(format string, args ...any) error { return misfit{fault.Inputf(format, args...)} }

// shaped applies --select, --fix, --along, --domain and --assume.
func (s *Source) shaped(ctx context.Context, r *request) (*Source, error) {
	out := *s
	out.Files = slices.Clone(s.Files)
	var own *function.Func // a table's own domain goes through the same steps, in case --domain does not fit
	if s.own {
		own, out.Func = s.With(function.Circuit{Circuit: circuit.Zero(len(s.Inputs), len(s.Outputs))}), s.On(polytope.Polyhedron{Dim: len(s.Inputs)})
	}
	restrict := func(f *function.Func, values []string) (*function.Func, error) { return out.restrict(f, own, values) }
	replaced, extends := false, s.Extends
	for _, step := range []struct {
		name  string
		apply func(*function.Func, []string) (*function.Func, error)
	}{{"select", selectOutputs}, {"fix", fixInputs}, {"along", along}, {"domain", restrict}} {
		values := r.all(step.name)
		if values == nil {
			continue
		}
		f, err := step.apply(out.Func, values)
		if cause, ok := errors.AsType[misfit](err); ok {
			r.misfits[step.name] = fmt.Errorf("--%s: %w", step.name, cause.error)
			continue
		} else if err != nil {
			return nil, fmt.Errorf("--%s: %w", step.name, err)
		}
		if out.Func, replaced = f, step.name == "domain"; own != nil && !replaced {
			own, _ = step.apply(own, values)
			// A segment within the data never goes beyond them, so its network need not either.
			extends = extends && (step.name != "along" || !own.Domain.Contains([]rat.Rat{rat.Zero}) || !own.Domain.Contains([]rat.Rat{rat.One}))
		}
	}
	if own != nil && !replaced {
		out.Func = out.On(own.Domain)
		out.Extends = extends
	}
	if !out.Defined() {
		return nil, fault.Inputf("the domain is empty: nothing of the source's own domain, %s, is left by --fix, --along or --domain", s.DomainText())
	}
	err := out.assume(ctx, r)
	if err != nil {
		return nil, err
	}
	out.Func, err = out.Unroll()
	return &out, err
}

// position finds a name, or a position counting from 1.
func position(key string, names []string, noun string) (int, error) {
	key = strings.TrimSpace(key)
	if i, err := strconv.Atoi(key); err == nil && 1 <= i && i <= len(names) {
		return i - 1, nil
	}
	if i := slices.Index(names, key); i >= 0 {
		return i, nil
	}
	if i := slices.Index(backticked(names), key); i >= 0 {
		return i, nil
	}
	return 0, misfitf("there is no %s %q: the source has %s, and positions count from 1", noun, key, phrase.Count(names, noun))
}

// items splits lists at commas, except within a name that has one.
func items(values, names []string) (all []string) {
	names = slices.Concat(names, backticked(names))
	for _, value := range values {
		for value != "" {
			value = strings.TrimLeft(value, " ")
			skip := 0
			for _, name := range names {
				if rest, ok := strings.CutPrefix(value, name); ok && (rest == "" || rest[0] == ',' || rest[0] == '=') {
					skip = max(skip, len(name))
				}
			}
			tail, rest, _ := strings.Cut(value[skip:], ",")
			all, value = append(all, value[:skip]+tail), rest
		}
	}
	return all
}

func selectOutputs(f *function.Func, values []string) (*function.Func, error) {
	var outputs []int
	for _, key := range items(values, f.Outputs) {
		o, err := position(key, f.Outputs, "output")
		if err != nil {
			return nil, err
		}
		if slices.Contains(outputs, o) {
			return nil, fault.Inputf("output %s is listed twice", f.Outputs[o])
		}
		outputs = append(outputs, o)
	}
	if outputs == nil {
		return nil, fault.Inputf("name at least one output")
	}
	return f.Select(outputs), nil
}

// fixings reads the values of --fix, by input.
func fixings(values, inputs []string) (map[int]rat.Rat, error) {
	fixed := map[int]rat.Rat{}
	for _, item := range items(values, inputs) {
		at := strings.LastIndex(item, "=")
		if at < 0 {
			return nil, fault.Inputf("%q is not of the form INPUT=VALUE", item)
		}
		value, err := Number(item[at+1:])
		if err != nil {
			return nil, err
		}
		k, err := position(item[:at], inputs, "input")
		if err != nil {
			return nil, err
		}
		if _, twice := fixed[k]; twice {
			return nil, fault.Inputf("input %s is fixed twice", inputs[k])
		}
		fixed[k] = value
	}
	return fixed, nil
}

func fixInputs(f *function.Func, values []string) (*function.Func, error) {
	fixed, err := fixings(values, f.Inputs)
	if err != nil {
		return nil, err
	}
	var names []string
	affine := make([]linear.Form, len(f.Inputs))
	for k, name := range f.Inputs {
		if value, ok := fixed[k]; ok {
			affine[k] = linear.Constant(value)
		} else {
			affine[k], names = linear.Variable(len(names)), append(names, name)
		}
	}
	return f.Precompose(names, affine), nil
}

// Point reads coordinates that commas separate, in brackets or not.
func Point(text string) ([]rat.Rat, error) {
	point := []rat.Rat{}
	if text = strings.Trim(text, " ()[]"); text == "" {
		return point, nil
	}
	for field := range strings.SplitSeq(text, ",") {
		x, err := Number(field)
		if err != nil {
			return nil, err
		}
		point = append(point, x)
	}
	return point, nil
}

func along(f *function.Func, values []string) (*function.Func, error) {
	texts := strings.Split(values[len(values)-1], ":")
	if len(texts) != 2 {
		return nil, fault.Inputf("%q is not two points P:Q, such as 0,0:1,2", values[len(values)-1])
	}
	var ends [2][]rat.Rat
	for i, text := range texts {
		var err error
		if ends[i], err = Point(text); err != nil {
			return nil, err
		}
		if len(ends[i]) != len(f.Inputs) {
			return nil, misfitf("the point %s has %s, but the source has %s", text, phrase.Plural(len(ends[i]), "coordinate"), phrase.Count(f.Inputs, "input"))
		}
	}
	line := make([]linear.Form, len(f.Inputs))
	for k := range line {
		line[k] = linear.Variable(0).Scale(ends[1][k].Sub(ends[0][k])).Shift(ends[0][k])
	}
	g := f.Precompose([]string{"t"}, line)
	return g.On(g.Domain.With(polytope.FromBox(interval.Box{interval.Between(rat.Zero, rat.One)}).Rows...).Tidy()), nil
}
