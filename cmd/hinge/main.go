// Command hinge compiles continuous piecewise-linear functions to ReLU networks and back, exactly.
package main

import (
	"os"

	"github.com/hinge-relu/hinge/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
