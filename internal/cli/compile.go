package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

const prefixUsage = "start every name in .lp with `P`, so that models can be joined"

type compileCommand struct {
	*app
	options hinge.CompileOptions
	writing hinge.WriteOptions
	paths   []string
	explain bool
}

func (a *app) compile() *cobra.Command {
	c := &compileCommand{app: a}
	cmd := &cobra.Command{
		Use:   "compile SOURCE [-o FILE]...",
		Short: "Compile a function to a ReLU network, proved equal",
		Long: `Compile a function to a ReLU network, and prove it against its source before writing it.
The extension of FILE gives its format: .onnx .json .nnet .safetensors .pwl .c .h .lp .smt2 .tex`,
		Example: `  hinge compile examples/thermistor.csv -o thermistor.onnx
  hinge compile -e 'sqrt(x)' --domain 0:1 --max-error 0.01 -o root.onnx`,
		RunE: a.run(c.run),
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&c.paths, "output", "o", nil, "write the network to `FILE`; repeatable")
	approximationFlags(cmd, &c.options.MaxError, &c.options.Fit)
	flags.Var(setter{"K|min", c.setDepth}, "depth", "use at most K hidden layers, or the fewest possible")
	flags.BoolVar(&c.explain, "explain", false, "print how the network is derived")
	flags.Var(pathFlag(&c.writing.Certificate), "certificate", "write the proof to `FILE`, for hinge check")
	flags.Var(choiceFlag(&c.writing.Float64, "float32", "float64"), "dtype",
		"the `TYPE` of the weights: float32 (default) or float64")
	flags.Var(choiceFlag(&c.options.PreferAccuracy, "size", "accuracy"), "prefer",
		"the `GOAL`: size (default), or accuracy in floats for more neurons")
	flags.BoolVar(&c.options.Prune, "prune", false, "remove the neurons that never switch on the domain")
	flags.BoolVar(&c.options.SkipConnection, "skip-connection", false, "allow a direct linear term from inputs to outputs")
	flags.Var(choiceFlag(&c.writing.Sparse, "dense", "sparse"), "layout",
		"the `KIND` of .onnx: dense (default), or sparse to leave out zeros")
	flags.StringVar(&c.writing.Name, "name", "", "the function's `NAME` in .c, .h and .smt2 (default: the file's)")
	flags.StringVar(&c.writing.Prefix, "prefix", "", prefixUsage)
	flags.StringVar((*string)(&c.options.RoomFor), "room-for", "",
		"leave room in --max-error for rounding in `TYPE`, whatever is written")
	flags.IntVar(&c.options.MaxNeurons, "max-neurons", 20_000_000, "refuse early above `N` neurons")
	complete(cmd, "dtype", "float32", "float64")
	complete(cmd, "room-for", "float32", "float64")
	complete(cmd, "layout", "dense", "sparse")
	complete(cmd, "prefer", "size", "accuracy")
	complete(cmd, "depth", "min", "1", "2", "3")
	a.register(cmd, false)
	return cmd
}

func (c *compileCommand) setDepth(text string) (err error) {
	switch c.options.Depth, err = strconv.Atoi(text); {
	case text == "min":
		c.options.Depth = hinge.LeastDepth
	case err != nil || c.options.Depth < 0:
		return errors.New("give a number of hidden layers, or min")
	case c.options.Depth == 0:
		c.options.Depth = hinge.NoHiddenLayer
	}
	return nil
}

func (c *compileCommand) run(ctx context.Context) error {
	if c.options.MaxNeurons < 1 {
		return errors.New("--max-neurons must be at least 1; --depth 0 asks for no neurons")
	}
	for _, path := range c.paths {
		format, err := hinge.FormatOf(path)
		if err != nil {
			return err
		}
		inFloats := slices.Contains([]hinge.Format{hinge.ONNX, hinge.NNet, hinge.Safetensors, hinge.C}, format)
		if inFloats && c.options.RoomFor == "" {
			c.options.RoomFor = map[bool]hinge.Dtype{false: hinge.Float32, true: hinge.Float64}[c.writing.Float64]
		}
	}
	if err := vetFolders(append(slices.Clip(c.paths), c.writing.Certificate)...); err != nil {
		return err
	}
	fs, err := c.open(ctx, 1, 1)
	if err != nil {
		return err
	}
	c.options.Work = c.work()
	n, err := hinge.Compile(ctx, fs[0], c.options)
	if err != nil {
		return err
	}
	c.network = n
	var derivation bytes.Buffer
	if c.explain {
		if err := n.Explain(ctx, &derivation); err != nil {
			return err
		}
	}
	written, err := n.Save(ctx, c.writing, c.paths...)
	if err != nil {
		return err
	}
	files, paragraphs, warnings := []object{}, []fmt.Stringer{n}, []string{}
	for i, w := range written {
		file := object{"path": c.paths[i], "float_error": finite(w.FloatError), "observed_error": nil, "exact_weights": w.ExactWeights}
		if finite(w.FloatError) != nil || w.Observed > 0 {
			file["observed_error"] = finite(w.Observed)
		}
		file["bytes"] = w.Bytes
		if format, _ := hinge.FormatOf(c.paths[i]); format == hinge.C { // the path was vetted
			file["multiplications"] = w.Multiplications
		}
		files = append(files, file)
		paragraphs, warnings = append(paragraphs, w), append(warnings, w.Warnings...)
	}
	document := object{"widths": n.Widths(), "neurons": n.Neurons(), "deviation": exact(n.Deviation()), "files": files}
	if path := c.writing.Certificate; path != "" {
		document["certificate"] = path
		paragraphs = append(paragraphs, wroteCertificate(path))
	}
	if c.explain {
		document["explanation"] = derivation.String()
	}
	if err = c.report(describe(fs[0], document), append(paragraphs, fs[0])...); err == nil && c.explain && !c.json {
		err = c.write(append([]byte("\n"), derivation.Bytes()...))
	}
	c.warn(warnings...)
	return err
}

// vetFolders refuses paths whose folders are missing, before the work, which may be long.
func vetFolders(paths ...string) error {
	for _, path := range paths {
		folder, _ := filepath.Split(path) // unlike Dir, Split leaves it to the system to say where ".." leads
		if _, err := os.Stat(folder + "."); err != nil {
			return fmt.Errorf("%s: there is no folder %s to write into", path, folder)
		}
	}
	return nil
}
