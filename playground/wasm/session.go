//go:build js

package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinge-relu/hinge/internal/cli"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/scene"
	"github.com/hinge-relu/hinge/internal/source"
)

var errBeyondFloats = errors.New("the numbers are too large to draw")

// request asks for one of four things. The other fields are the arguments of the kind that is named beside them.
type request struct {
	Kind    string       // "run", "scene", "layers" or "preview"
	Args    []string     // run
	Output  int          // scene
	Witness []string     // scene
	Path    string       // preview
	Flags   source.Flags // preview
}

// session remembers the last run of the command, which is what a scene and the layers show.
type session struct {
	last     cli.Result
	progress func(cells int64)
}

func (s *session) serve(r request) (any, error) {
	switch r.Kind {
	case "run":
		return s.run(r.Args), nil
	case "scene":
		return s.scene(r.Output, r.Witness)
	case "layers":
		return s.layers(), nil
	case "preview":
		return source.Preview(source.Spec{Path: r.Path, Flags: r.Flags})
	}
	return nil, fmt.Errorf("there is no request %q", r.Kind)
}

func (s *session) run(args []string) map[string]any {
	s.last = cli.Result{} // the old result may be large
	s.last = cli.Run(args, s.progress)
	return map[string]any{"stdout": s.last.Stdout, "stderr": s.last.Stderr, "document": s.last.Document}
}

func (s *session) layers() [][]scene.Unit {
	if s.last.Network == nil {
		return nil
	}
	return scene.Layers(source.Behind(s.last.Network.Func()).Network())
}

// scene draws the sources, and after them the network, unless that is the same function.
func (s *session) scene(output int, witness []string) (*scene.Scene, error) {
	var fs []*function.Func
	for _, f := range s.last.Sources {
		fs = append(fs, source.Behind(f).Func)
	}
	if len(fs) == 0 {
		return nil, errors.New("no function was read")
	}
	if n := s.last.Network; n != nil && n.Deviation().Sign() != 0 && !fs[0].HasRegions() {
		fs = append(fs, source.Behind(n.Func()).Func)
	}
	var point []rat.Rat
	for _, text := range witness {
		x, err := literal.ParseLong(text)
		if err != nil {
			return nil, err
		}
		point = append(point, x)
	}
	return scene.Of(context.Background(), fs, output, point)
}
