//go:build !js

package plot

import (
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

func fontFile() []byte { return liberationsansregular.TTF }

// newCanvas returns a white canvas for SVG, or else for PNG.
func newCanvas(width, height vg.Length, svg bool) vg.CanvasWriterTo {
	if !svg {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(72*pixels))}
	}
	canvas := vgsvg.New(width, height)
	canvas.SetColor(white)
	canvas.Fill(vg.Rectangle{Max: vg.Point{X: width, Y: height}}.Path())
	return canvas
}
