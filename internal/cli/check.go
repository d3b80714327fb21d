package cli

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/hinge-relu/hinge"
	"github.com/spf13/cobra"
)

func (a *app) check() *cobra.Command {
	var claim string
	cmd := &cobra.Command{
		Use:   "check CERTIFICATE [SOURCE [SOURCE]] [PROPERTY.vnnlib | --claim CONDITION]",
		Short: "Replay a certificate that compile, verify or prove wrote",
		Long: `Replay a certificate, which is a proof in a file, and say whether it is valid (exit code 0)
or not (exit code 1).

Name sources or a property after it to confirm that the proof is about them. Give the sources
in their original order, with the flags that they were read with.`,
		Example: `  hinge compile examples/controller.json -o network.json --certificate proof.json
  hinge check proof.json examples/controller.json network.json`,
		RunE: a.run(func(ctx context.Context) error { return a.runCheck(ctx, claim) }),
	}
	cmd.Flags().Var(claimFlag(&claim), "claim", "the claim that a certificate from prove must be about")
	a.register(cmd, true)
	return cmd
}

func (a *app) runCheck(ctx context.Context, claim string) error {
	property, withProperty, err := a.takeProperty(slices.IndexFunc(a.list, isProperty), claim)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(a.list, func(s hinge.Source) bool { return s.Path != "" })
	if first < 0 {
		return errors.New("name the certificate; compile, verify and prove write one with --certificate FILE")
	}
	file := a.list[first]
	a.list = slices.Delete(a.list, first, first+1)
	functions, err := a.openCertified(ctx, file)
	if err != nil {
		return err
	}
	var j *hinge.Judgement
	if withProperty {
		j, err = hinge.CheckProperty(ctx, file, property, functions...)
	} else {
		j, err = hinge.Check(ctx, file, functions...)
	}
	if err != nil {
		return err
	}
	document := object{
		"verdict": j.Verdict, "claim": j.Claim, "bound": exact(j.Bound),
		"inputs": append([]string{}, j.Inputs...), "outputs": j.Outputs, "domain": j.Domain,
	}
	if j.Verdict == hinge.Invalid {
		document["reason"], document["step"] = j.Reason, nil
		if j.Step > 0 {
			document["step"] = j.Step
		}
		err = errNo
	}
	return cmp.Or(a.report(document, j), err)
}

// openCertified reads the sources that a certificate is to be about, if any were named.
func (a *app) openCertified(ctx context.Context, file hinge.Source) ([]*hinge.Func, error) {
	switch {
	case file.Reader != nil && slices.ContainsFunc(a.list, func(s hinge.Source) bool { return s.Reader != nil }):
		return nil, errors.New("only one file can be standard input")
	case len(a.list) > 0:
		return a.open(ctx, 1, 2)
	case !reflect.DeepEqual([3]hinge.ReadOptions{a.common, a.sides[0], a.sides[1]}, [3]hinge.ReadOptions{}):
		return nil, errors.New("flags for reading a source need a source: name it after the certificate")
	}
	return nil, nil
}

func wroteCertificate(path string) line {
	return line{"Wrote", path + ": the certificate, which hinge check replays"}
}
