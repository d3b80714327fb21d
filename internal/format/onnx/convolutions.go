package onnx

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// filterBank is the weights of a convolution. Each filter reads the channels of its own group.
type filterBank struct {
	count, channels, groups int // channels of one group
	kernel                  []int
	start                   func(filter, channel int) int // where a kernel begins in the weights
}

// conv convolves [batch, channels, space...] with [filters, channels per group, kernel...].
func conv(n *node) (*tensor, error) {
	bank, err := n.filterBank(false)
	if err != nil {
		return nil, err
	}
	w, err := n.slide(n.args[0], bank.kernel, sliding{})
	if err != nil {
		return nil, err
	}
	return n.convolve(bank, w)
}

// convTranspose spreads [batch, channels, space...] by [channels, filters per group, kernel...].
func convTranspose(n *node) (*tensor, error) {
	bank, err := n.filterBank(true)
	if err != nil {
		return nil, err
	}
	w, err := n.slide(n.args[0], bank.kernel, sliding{transposed: true})
	if err != nil {
		return nil, err
	}
	return n.convolve(bank, w)
}

func (n *node) filterBank(transposed bool) (b filterBank, err error) {
	x, weights, bias, groups := n.args[0], n.args[1], n.args[2], n.integer("group", 1)
	misfit := fmt.Errorf("weights of shape %v in %d groups do not fit an input of shape %v",
		weights.shape, groups, x.shape)
	if len(x.shape) < 3 || len(weights.shape) != len(x.shape) || groups < 1 || groups > maxExtent ||
		x.shape[1]%groups != 0 || weights.shape[0]%groups != 0 {
		return b, misfit
	}
	rows, columns, area := weights.shape[0], weights.shape[1], product(weights.shape[2:])
	b = filterBank{count: rows, channels: columns, groups: groups, kernel: weights.shape[2:]}
	b.start = func(filter, channel int) int { return (filter*columns + channel) * area }
	if transposed {
		b.count, b.channels = columns*groups, rows/groups
		b.start = func(filter, channel int) int {
			return ((filter/columns*(rows/groups)+channel)*columns + filter%columns) * area
		}
	}
	if b.channels != x.shape[1]/groups {
		return b, misfit
	}
	if stated := n.integers("kernel_shape"); stated != nil && !slices.Equal(stated, b.kernel) {
		return b, fmt.Errorf("kernel_shape is %v, but the weights have shape %v", stated, weights.shape)
	}
	if bias != nil && bias.size != b.count {
		return b, fmt.Errorf("there are %d biases for %d filters", bias.size, b.count)
	}
	return b, nil
}

func (n *node) convolve(b filterBank, w windows) (*tensor, error) {
	x, weights, bias := n.args[0], n.args[1], n.args[2]
	plane := product(x.shape[2:])
	return n.build(append([]int{x.shape[0], b.count}, w.shape...), func(i int) (linear.Form, error) {
		taps, filter, sample := w.taps[i%len(w.taps)], i/len(w.taps)%b.count, i/len(w.taps)/b.count
		first := sample*x.shape[1] + filter/(b.count/b.groups)*b.channels
		var total linear.Sum
		for k := range b.channels * len(taps) {
			channel, tap := k/len(taps), taps[k%len(taps)]
			weight := weights.at(b.start(filter, channel) + tap.kernel)
			if err := n.addProduct(&total, weight, x.at((first+channel)*plane+tap.input)); err != nil {
				return weight, err
			}
		}
		if bias != nil {
			total.Add(rat.One, bias.at(filter))
		}
		return total.Form(), nil
	})
}
