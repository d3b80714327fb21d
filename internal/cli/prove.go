package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

// proving is one run of hinge prove.
type proving struct {
	*app
	claim, certificate, result string
	outcome                    atomic.Pointer[hinge.Outcome] // the work may be abandoned before there is one
}

func (a *app) prove() *cobra.Command {
	p := &proving{app: a}
	cmd := &cobra.Command{
		Use:   "prove SOURCE (PROPERTY.vnnlib | --claim CONDITION)",
		Short: "Prove a property of a function, or find a point that violates it",
		Long: `Prove that a property holds on the whole domain (exit code 0),
or find a point that violates it (exit code 1).

A claim is a condition on the inputs and outputs that must hold; --assume takes such a condition
too. A .vnnlib file describes the opposite: the case that must not occur.`,
		Example: `  hinge prove examples/network.json --domain -1:1 --claim 'f <= 2.2'
  hinge prove examples/network.json examples/never_above.vnnlib`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := p.vetOutputs(paths); err != nil {
				return err
			}
			err := a.run(p.run)(cmd, paths)
			return cmp.Or(p.saveResult(cmd.Context(), err), err)
		},
	}
	flags := cmd.Flags()
	flags.Var(claimFlag(&p.claim), "claim", "what must hold, as in 'abs(y1) <= 2 or x1 > 0'")
	flags.Var(pathFlag(&p.result), "result", "write VNN-COMP's result to `FILE`: unsat, timeout or sat")
	flags.Var(pathFlag(&p.certificate), "certificate", "with a proof, write it to `FILE`, for hinge check")
	a.registerShard(cmd, "decide only the K-th of N shares of the domain; K counts from 1")
	a.register(cmd, false)
	assume := flags.Lookup("assume")
	assume.Usage = "prove it only where this condition holds; repeatable"
	delete(assume.Annotations, readingAnnotation) // here it is part of the property
	return cmd
}

func claimFlag(to *string) setter {
	return once("CONDITION", `join the claims with "and"`, func(text string) error {
		*to = text
		if text == "" {
			return errors.New("give a condition, such as 'y1 <= 2'")
		}
		return nil
	})
}

func (p *proving) run(ctx context.Context) error {
	p.setDocument(object{"verdict": hinge.Unknown, "settled": 0})
	at := slices.IndexFunc(p.list, isProperty)
	if at < 0 && p.claim == "" && len(p.list) == 2 && p.list[1].Path != "" { // a pipe, or a file with another extension
		at = 1
	}
	property, given, err := p.takeProperty(at, p.claim)
	if err != nil {
		return err
	}
	if !given {
		return errors.New("give a property after the source: a .vnnlib file, or a condition as in --claim 'y1 <= 2'")
	}
	fs, err := p.open(ctx, 1, 1)
	if err != nil {
		return err
	}
	options := hinge.ProveOptions{Certify: p.certificate != "", Shard: p.shard, Work: p.work()}
	o, err := hinge.Prove(ctx, fs[0], property, options)
	if o == nil {
		return err
	}
	p.outcome.Store(o)
	document := object{"verdict": o.Verdict}
	paragraphs := []fmt.Stringer{o}
	switch {
	case o.Verdict == hinge.Unknown:
		document["settled"] = o.Settled
	case o.Verdict == hinge.Violated:
		document["witness"] = append([]string{}, exacts(o.Witness)...)
		document["values"], document["float32"] = exacts(o.Values), o.Float32
		err = errNo
	case o.Certificate != nil:
		if err := o.Certificate.Save(ctx, p.certificate); err != nil {
			return err
		}
		document["certificate"] = p.certificate
		paragraphs = append(paragraphs, wroteCertificate(p.certificate))
	}
	return cmp.Or(p.report(describe(fs[0], document), append(paragraphs, fs[0])...), err)
}

// takeProperty takes the file at a position out of the sources, unless that is negative, and the assumptions out of
// the flags for reading them. Without a file or a claim, it changes nothing.
func (s *sources) takeProperty(at int, claim string) (p hinge.Property, given bool, err error) {
	if at < 0 && claim == "" {
		return p, false, nil
	}
	if at >= 0 {
		p.Path, p.Reader = s.list[at].Path, s.list[at].Reader
		s.list = slices.Delete(s.list, at, at+1)
	}
	p.Claim = claim
	p.Assume, s.common.Assume = s.common.Assume, nil
	switch {
	case slices.ContainsFunc(s.list, isProperty):
		err = errors.New("give one .vnnlib file at a time")
	case p.Reader != nil && slices.ContainsFunc(s.list, func(s hinge.Source) bool { return s.Reader != nil }):
		err = errors.New("only one file can be standard input")
	}
	return p, true, err
}

func isProperty(s hinge.Source) bool {
	name := strings.TrimSuffix(strings.ToLower(s.Path), ".gz")
	return filepath.Ext(name) == ".vnnlib"
}

// vetOutputs refuses, before the work starts, a result file that would replace the certificate or a file that is read,
// or that could pass a shard's answer off as the whole.
func (p *proving) vetOutputs(paths []string) error {
	if p.result != "" && p.shard.Count > 1 {
		return errors.New("a result file cannot say that its answer is only a shard's; use --json in place of --result")
	}
	if p.result != "" && filepath.Clean(p.result) == filepath.Clean(p.certificate) {
		return fmt.Errorf("%s is named twice as an output", p.result)
	}
	if result, err := os.Stat(p.result); err == nil && result.Mode().IsRegular() {
		for _, path := range append(slices.Clip(paths), p.common.Domain) {
			if read, err := os.Stat(path); err == nil && os.SameFile(read, result) {
				return fmt.Errorf("%s is a source of this command, and hinge never writes over one; "+
					"choose another name", p.result)
			}
		}
	}
	return vetFolders(p.result, p.certificate)
}

// saveResult writes the result file if there is a verdict, or if the time ran out, even while the files were read.
func (p *proving) saveResult(ctx context.Context, failure error) error {
	outcome := cmp.Or(p.outcome.Load(), &hinge.Outcome{Verdict: hinge.Unknown})
	if p.result == "" || outcome.Verdict == hinge.Unknown && hinge.KindOf(failure) != hinge.Timeout {
		return nil
	}
	return outcome.SaveResult(ctx, p.result)
}
