package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

func (a *app) verify() *cobra.Command {
	var options hinge.VerifyOptions
	var certificate string
	cmd := &cobra.Command{
		Use:   "verify SOURCE SOURCE [--tol E] [--worst]",
		Short: "Prove two functions equal, or find a point where they differ",
		Long: `Prove two functions equal, or within a tolerance, on their common domain (exit code 0),
or find a point where they differ by more (exit code 1).`,
		Example: `  hinge verify -e 'max(x, y)' -e '(x + y + abs(x - y))/2'
  hinge verify examples/network.json -e 'abs(x) + abs(y)' --domain -1:1 --tol 0.1 --worst`,
		RunE: a.run(func(ctx context.Context) error {
			a.setDocument(object{"verdict": hinge.Unknown})
			if err := vetFolders(certificate); err != nil {
				return err
			}
			fs, err := a.open(ctx, 2, 2)
			if err != nil {
				return err
			}
			options.Work = a.work()
			options.Shard = a.shard
			options.Certify = certificate != ""
			options.Advise = !a.json && !a.quiet
			c, err := hinge.Verify(ctx, fs[0], fs[1], options)
			if c == nil {
				return err
			}
			document := object{
				"verdict": c.Verdict, "inputs": c.Inputs, "bound": finite(c.Bound),
				"method": c.Method, "matched": c.Matched, "domain": c.Domain,
			}
			if c.Gap != nil {
				document["witness"], document["gap"], document["left"], document["right"] = exacts(c.Witness), exact(c.Gap), exacts(c.Left), exacts(c.Right)
			}
			if c.Ray != nil {
				document["ray"], document["gap"] = exacts(c.Ray), "inf"
			}
			if c.Verdict == hinge.Different {
				err = errNo
			}
			paragraphs := []fmt.Stringer{c}
			if c.Certificate != nil {
				if err := c.Certificate.Save(ctx, certificate); err != nil {
					return err
				}
				document["certificate"] = certificate
				paragraphs = append(paragraphs, wroteCertificate(certificate))
			}
			return cmp.Or(a.report(document, append(paragraphs, fs[0], fs[1])...), err)
		}),
	}
	cmd.Flags().Var(numberFlag(&options.Tolerance), "tol", "accept a gap between the outputs of at most E")
	cmd.Flags().BoolVar(&options.Worst, "worst", false, "find the exact largest gap, and where it is")
	cmd.Flags().Var(pathFlag(&certificate), "certificate", "with a proof, write it to `FILE`, for hinge check")
	a.registerShard(cmd, "compare only the K-th of N shares of the domain; K counts from 1")
	a.register(cmd, true)
	return cmd
}

func (a *app) inspect() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect SOURCE",
		Short: "Give the range, slope, shape and least depth of a function",
		Long: `Give each output's exact range, Lipschitz constant, monotonicity, convexity and least depth.

What is not decided in time is marked unknown, with exit code 3. The time is 5 minutes unless
--timeout says otherwise; --timeout 0 takes as long as is needed.`,
		Example: `  hinge inspect examples/thermistor.csv
  hinge inspect examples/network.json --domain -1:1 --json`,
		PreRun: func(cmd *cobra.Command, _ []string) {
			if !cmd.Flags().Changed("timeout") {
				a.timeout = duration(5 * time.Minute)
			}
		},
		RunE: a.run(func(ctx context.Context) error {
			fs, err := a.open(ctx, 1, 1)
			if err != nil {
				return err
			}
			var outputs []object
			for _, name := range fs[0].Outputs() {
				outputs = append(outputs, profileObject(hinge.Profile{Name: name, MinDepth: -1, Monotone: make([]hinge.Trend, len(fs[0].Inputs()))}))
			}
			a.setDocument(object{"outputs": outputs})
			profiles, err := hinge.Inspect(ctx, fs[0], a.work())
			if profiles == nil {
				return err
			}
			outputs = nil
			var paragraphs []fmt.Stringer
			for _, p := range profiles {
				outputs, paragraphs = append(outputs, profileObject(p)), append(paragraphs, p)
			}
			paragraphs = append(paragraphs, fs[0])
			return cmp.Or(a.report(describe(fs[0], object{"outputs": outputs}), paragraphs...), err)
		}),
	}
	a.register(cmd, false)
	return cmd
}

func profileObject(p hinge.Profile) object {
	o := object{
		"name": p.Name, "lipschitz": exact(p.Lipschitz), "convex": p.Convex, "concave": p.Concave, "min_depth": nil,
		"deviation":  exact(p.Deviation),
		"not_convex": exactPoints(p.NotConvex), "not_concave": exactPoints(p.NotConcave),
	}
	if p.MinDepth >= 0 {
		o["min_depth"] = p.MinDepth
	}
	for key, e := range map[string]*hinge.Extreme{"min": p.Min, "max": p.Max} {
		switch o[key] = nil; {
		case e == nil:
		case e.Ray != nil:
			o[key], o[key+"_at"], o[key+"_ray"] = map[string]string{"min": "-inf", "max": "inf"}[key], exacts(e.Point), exacts(e.Ray)
		default:
			o[key], o[key+"_at"] = exact(e.Value), exacts(e.Point)
		}
	}
	trends := make([]*hinge.Trend, len(p.Monotone))
	var rises, falls [][][]string
	for k := range trends {
		if p.Monotone[k] != "" {
			trends[k] = &p.Monotone[k]
		}
		if p.Rises != nil {
			rises, falls = append(rises, exactPoints(p.Rises[k])), append(falls, exactPoints(p.Falls[k]))
		}
	}
	o["monotone"], o["rises"], o["falls"] = trends, rises, falls
	return o
}

func (a *app) plot() *cobra.Command {
	var path string
	var options hinge.PlotOptions
	cmd := &cobra.Command{
		Use:   "plot SOURCE [SOURCE] -o FILE",
		Short: "Draw a function of one or two inputs, or two functions and their difference",
		Long: `Draw a function of one or two inputs, or two functions and their difference.

With --max-error or --max-knots, draw one source with its approximation, the band that this must
stay in, and its error. With two sources, --max-error draws that band around the first.`,
		Example: `  hinge plot examples/thermistor.csv -o thermistor.svg
  hinge plot -e 'sqrt(x)' --domain 0:1 --max-error 0.02 -o fit.png`,
		RunE: a.run(func(ctx context.Context) error {
			if path == "" {
				return errors.New("name the picture with -o FILE.svg or -o FILE.png")
			}
			fs, err := a.open(ctx, 1, 2)
			if err != nil {
				return err
			}
			options.Work = a.work()
			notes, err := hinge.SavePlot(ctx, path, options, fs...)
			if err != nil {
				return err
			}
			file, text := wrote(path)
			paragraphs := []fmt.Stringer{text}
			for _, note := range notes {
				paragraphs = append(paragraphs, line{"", note})
			}
			for _, f := range fs {
				paragraphs = append(paragraphs, f)
			}
			document := object{"files": []object{file}, "notes": append([]string{}, notes...)}
			return a.report(describe(fs[0], document), paragraphs...)
		}),
	}
	cmd.Flags().VarP(pathFlag(&path), "output", "o", "write the picture to `FILE`: .svg or .png")
	cmd.Flags().Var(logFlag(&options), "log",
		"logarithmic `AXES`, such as x,y: x is across, y up, z the colours")
	cmd.Flags().BoolVar(&options.Contours, "contours", false, "for two inputs, draw labelled contour lines")
	cmd.Flags().Var(levelsFlag(&options), "levels", "draw contour lines at these `VALUES`, such as 0.8,0.9,0.95")
	approximationFlags(cmd, &options.MaxError, &options.Fit)
	a.register(cmd, true)
	return cmd
}

// logFlag takes the letters of axes, with or without commas between them.
func logFlag(o *hinge.PlotOptions) setter {
	axes := map[rune]*bool{'x': &o.LogX, 'y': &o.LogY, 'z': &o.LogZ}
	return setter{"AXES", func(text string) error {
		letters := strings.NewReplacer(",", "", " ", "").Replace(strings.ToLower(text))
		if letters == "" || strings.Trim(letters, "xyz") != "" {
			return errors.New("give x for the horizontal axis, y for the vertical one or z for the colours, as in x,y")
		}
		for _, letter := range letters {
			*axes[letter] = true
		}
		return nil
	}}
}

func levelsFlag(o *hinge.PlotOptions) setter {
	return setter{"VALUES", func(text string) error {
		levels, err := hinge.ParseNumbers(text)
		if err == nil && len(levels) == 0 {
			return errors.New("give one or more numbers, such as 0.8,0.9")
		}
		o.Levels = append(o.Levels, levels...)
		return err
	}}
}
