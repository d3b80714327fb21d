// Command evalgen writes the vector kernels of internal/evaluate.
package main

import "github.com/mmcloughlin/avo/build"

func main() { build.Generate() }
