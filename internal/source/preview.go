package source

import (
	"github.com/hinge-relu/hinge/internal/format/points"
	"github.com/hinge-relu/hinge/internal/format/table"
)

// Preview returns the top of a table, from which a person can choose its columns. It is nil for any other source.
func Preview(spec Spec) (*table.Preview, error) {
	if !isTable(spec) {
		return nil, nil
	}
	release, err := spec.load()
	if err != nil {
		return nil, err
	}
	defer release()
	extension := FormatExtension(spec.Path)
	options, err := newRequest(spec.Flags).tableOptions(extension)
	if err != nil {
		return nil, err
	}
	data, err := spec.contents.bytes()
	switch {
	case err != nil:
		return nil, err
	case isWorkbook(extension):
		return table.PreviewXLSX(data, options), nil
	case isTextTable(extension):
		return table.PreviewText(decode(data), options), nil
	}
	array, err := points.NewArray(data)
	if err != nil {
		return nil, err
	}
	return table.PreviewArray(array), nil
}
