package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpWidth is the number of columns that help may fill.
const helpWidth = 100

// readingAnnotation marks a flag for reading sources. Every command has them all, so --help only names them.
const readingAnnotation = "reading"

// addHelp makes "COMMAND --help" fit a screen, and "help COMMAND" describe every flag in full.
func addHelp(root *cobra.Command) {
	root.AddCommand(sourcesTopic())
	standard := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if cmd.Flags().Lookup("expression") == nil { // it reads no source, and so has few flags
			return standard(cmd)
		}
		_, err := io.WriteString(cmd.OutOrStderr(), usage(cmd))
		return err
	})
}

// sourcesTopic is "hinge help sources".
func sourcesTopic() *cobra.Command {
	var reader cobra.Command
	new(sources).register(&reader, true)
	return &cobra.Command{
		Use:   "sources",
		Short: "The kinds of source, and the flags for reading them",
		Long: `A SOURCE is the function that a command works on: a file, -e FORMULA, or - for a table on standard
input. A file's extension gives its kind. "hinge describe SOURCE" shows how it is read.

  tables, grids, points  .csv .tsv .txt .xlsx .npy    formulas  .pwl
  regions                .json .m .py .c .h           networks  .json .onnx .nnet .safetensors

Flags:
` + reader.Flags().FlagUsagesWrapped(helpWidth),
	}
}

// usage returns the part of a command's help that follows its description.
func usage(cmd *cobra.Command) string {
	brief := cmd.Flags().Changed("help")
	described := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	described.SortFlags = false
	var named []string
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		switch {
		case brief && flag.Name == "help":
		case brief && flag.Annotations[readingAnnotation] != nil:
			named = append(named, "--"+flag.Name)
		default:
			described.AddFlag(flag)
		}
	})
	flags := described.FlagUsagesWrapped(helpWidth)
	text := fmt.Sprintf("Usage:\n  %s\n\nExamples:\n%s\n\nFlags:\n%s\n", cmd.UseLine(), cmd.Example, flags)
	if !brief {
		return text + "Global Flags:\n" + cmd.InheritedFlags().FlagUsagesWrapped(helpWidth)
	}
	var global []string
	cmd.InheritedFlags().VisitAll(func(flag *pflag.Flag) { global = append(global, "--"+flag.Name) })
	return text + "For reading a source, as \"hinge help sources\" explains:\n" + columns(named) +
		"\nFor every command, as \"hinge help\" explains:\n" + columns(global)
}

// columns lays out the names of flags as indented lines.
func columns(names []string) string {
	const perLine = 8 // so many of the names fit in helpWidth
	var text strings.Builder
	for row := range slices.Chunk(names, perLine) {
		fmt.Fprintf(&text, "  %s\n", strings.Join(row, " "))
	}
	return text.String()
}
