package cli

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) describeSource() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "describe SOURCE",
		Short:   "Show how a source is read: its inputs, outputs and domain",
		Example: `  hinge describe examples/torque.csv --grid`,
		RunE: a.run(func(ctx context.Context) error {
			fs, err := a.open(ctx, 1, 1)
			if err != nil {
				return err
			}
			f := fs[0]
			box := [][2]*string{}
			for _, side := range f.Bounds() {
				box = append(box, [2]*string{exact(side.Lo), exact(side.Hi)})
			}
			return a.report(describe(f, object{"box": box, "reads": append([]string{}, f.Files()...)}), f)
		}),
	}
	a.register(cmd, false)
	return cmd
}
