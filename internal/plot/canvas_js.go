package plot

import (
	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/fault"
)

// The playground draws its own pictures and has no plot command. Merely importing
// the canvases would add half a megabyte of fonts to what a visitor downloads.

var errInBrowser = fault.Internalf("pictures are not written in a browser")

func fontFile() []byte { panic(errInBrowser) }

func newCanvas(_, _ vg.Length, _ bool) vg.CanvasWriterTo { panic(errInBrowser) }
