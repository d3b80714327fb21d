// Package cells cuts a domain into the convex cells on which a circuit is affine.
//
// The walk goes depth first through the levels of the circuit, and splits a
// cell only where a gate's test takes both signs strictly. Memory follows the
// depth of the walk, and subtrees are independent work for threads.
//
// Every decision is the sign of a plane on a cell, and is made in tiers. Floats
// with a proved error bound (floats.go) answer or say "unsure"; integers
// (exact.go) then answer. Nothing is ever perturbed.
//
// A cell is held as a hull, by its vertices and rays, in up to maxHullDim
// dimensions. Beyond that, or while it still contains a whole line, it is held
// as a system of inequalities, and signs come from linear programs.
//
// All geometry is in homogeneous coordinates (z, w) of the frame: w > 0 is the
// point z/w, and w = 0 a direction.
package cells
