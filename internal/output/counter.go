package output

import "io"

// Counter counts the bytes that pass through it.
type Counter struct {
	To    io.Writer
	Bytes int64
}

func (c *Counter) Write(data []byte) (int, error) {
	n, err := c.To.Write(data)
	c.Bytes += int64(n)
	return n, err
}
