package onnx

import (
	"errors"
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// pool applies f to the values in each window, and to the number of its places that lie in the input or its padding.
func (n *node) pool(f func(values []linear.Form, padded int) (linear.Form, error)) (*tensor, error) {
	x := n.args[0]
	w, err := n.slide(x, n.integers("kernel_shape"), sliding{ceil: n.flag("ceil_mode"), crops: true})
	if err != nil {
		return nil, err
	}
	plane := product(x.shape[2:])
	return n.build(append(x.shape[:2:2], w.shape...), func(i int) (linear.Form, error) {
		channel, window := i/len(w.taps), i%len(w.taps)
		taps := w.taps[window]
		values, err := n.collect(len(taps), func(k int) linear.Form { return x.at(channel*plane + taps[k].input) })
		if err != nil {
			return linear.Form{}, err
		}
		return f(values, w.padded(window))
	})
}

var errOnlyPadding = errors.New("a window covers only padding, so it has no value; use less padding")

func maxPool(n *node) (*tensor, error) {
	n.integer("storage_order", 0) // concerns only the second result
	return n.pool(func(values []linear.Form, _ int) (linear.Form, error) {
		if len(values) == 0 {
			return linear.Form{}, errOnlyPadding
		}
		return maxOf(n, values)
	})
}

// averagePool counts padding as zeros if count_include_pad is set, but never what hangs over the padding.
func averagePool(n *node) (*tensor, error) {
	countsPadding := n.flag("count_include_pad")
	return n.pool(func(values []linear.Form, count int) (linear.Form, error) {
		if !countsPadding {
			count = len(values)
		}
		if count == 0 {
			return linear.Form{}, errOnlyPadding
		}
		total, _ := sumOf(n, values)
		return n.divide(total, wholeNumber(count))
	})
}

// exponent returns the p of a norm, which opset 1 gives as a float.
func (n *node) exponent() rat.Rat {
	if n.opset < 2 {
		return n.number("p", 2)
	}
	return rat.Int(int64(n.integer("p", 2)))
}

func lpPool(n *node) (*tensor, error) {
	norm := lpNormOf(n.exponent())
	return n.pool(func(values []linear.Form, _ int) (linear.Form, error) { return norm(n, values) })
}

func globalLpPool(n *node) (*tensor, error) { return globalPool(lpNormOf(n.exponent()))(n) }

// globalPool returns the operator that reduces each channel of each sample.
func globalPool(f reducer) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		x := n.args[0]
		if len(x.shape) < 2 {
			return nil, fmt.Errorf("a tensor of shape %v has no channels", x.shape)
		}
		return n.reduce(x, upTo(len(x.shape))[2:], true, f)
	}
}
