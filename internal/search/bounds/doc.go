// Package bounds decides whether conjunctions of atoms can hold on a domain, by branch and bound over boxes.
//
// It samples for a witness, bounds each box with package relax, and splits an input or, where no input
// stands out, a neuron. A box on which splitting no longer helps goes to an exact search that the caller supplies.
// Work is handed out in rounds whose content does not depend on the number of threads, and neither does the answer.
package bounds

//go:generate go run -C ../../../tools ./boundsgen -out ../internal/search/bounds/kernel_amd64.s -stubs ../internal/search/bounds/kernel_amd64.go -pkg bounds
