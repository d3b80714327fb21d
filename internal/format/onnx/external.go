package onnx

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// readExternal returns the size bytes of a tensor that is kept in another file.
func (g *graph) readExternal(entries []*onnxpb.StringStringEntryProto, size int) ([]byte, error) {
	location, offset, err := parseExternal(entries, size)
	if err != nil {
		return nil, err
	}
	if g.dir == nil {
		return nil, fmt.Errorf("its data is in the file %q, but the model has no folder; open the model by its path",
			location)
	}
	// Looking before opening keeps a pipe from blocking.
	info, err := fs.Stat(g.dir, location)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its data file %q cannot be read (%w); keep that file beside the model", location, err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("its data file %q is not a regular file", location)
	case info.Size() >= fault.MaxFileBytes:
		return nil, fmt.Errorf("its data file %q is past the limit of 2 GiB", location)
	case offset > info.Size()-int64(size):
		return nil, fmt.Errorf("it needs %d bytes from offset %d, but %q has only %d; copy that file again",
			size, offset, location, info.Size())
	}
	if !g.external[location] {
		g.external[location] = true
		g.budget.earn(int(info.Size()))
	}
	// Tensors may share their bytes, so each pays for its copy.
	if err := g.budget.work(size); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if err := readAt(g.dir, location, data, offset); err != nil {
		return nil, fmt.Errorf("its data file %q cannot be read: %w", location, err)
	}
	return data, nil
}

func parseExternal(entries []*onnxpb.StringStringEntryProto, size int) (location string, offset int64, err error) {
	for _, entry := range entries {
		switch key, value := entry.GetKey(), entry.GetValue(); key {
		case "location":
			location = strings.TrimPrefix(value, "./")
		case "offset":
			if offset, err = strconv.ParseInt(value, 10, 64); err != nil || offset < 0 {
				return "", 0, fmt.Errorf("its external offset %q is not a position in a file; export the model again",
					value)
			}
		case "length":
			if length, err := strconv.Atoi(value); err != nil || length != size {
				return "", 0, fmt.Errorf("its external length is %q, but its shape needs %d bytes; "+
					"export the model again", value, size)
			}
		case "checksum", "basepath": // optional, and without bearing on which bytes are meant
		default:
			return "", 0, fmt.Errorf("the external-data key %q is not supported; export the model again", key)
		}
	}
	if !fs.ValidPath(location) || strings.ContainsAny(location, `\:`) {
		return "", 0, fmt.Errorf("its data file %q is not a plain path inside the model's folder; "+
			"save the model with its data beside it", location)
	}
	return location, offset, nil
}

func readAt(dir fs.FS, name string, data []byte, offset int64) error {
	file, err := dir.Open(name)
	if err != nil {
		return err
	}
	if seeker, ok := file.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, file, offset)
	}
	if err == nil {
		_, err = io.ReadFull(file, data)
	}
	return errors.Join(err, file.Close())
}
