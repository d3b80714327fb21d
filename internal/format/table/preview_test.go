package table

import (
	"reflect"
	"testing"
)

func TestPreviewSplitsAsReadDoes(t *testing.T) {
	cases := []struct {
		text    string
		options Options
		want    []Column
	}{
		{"Bench 4\n\nrpm;;Nm\n1,5;;2\n# off\n3;;\n", Options{},
			[]Column{{1, "rpm", []string{"1,5", "3"}}, {3, "Nm", []string{"2", ""}}}},
		{"1 2\n2 2\n3 2\n4 2\n5 2\n6 2\n", Options{},
			[]Column{{1, "", []string{"1", "2", "3", "4", "5"}}, {2, "", []string{"2", "2", "2", "2", "2"}}}},
		{",10,20\n1,2,3\n", Options{Grid: true},
			[]Column{{1, "", []string{"", "1"}}, {2, "", []string{"10", "2"}}, {3, "", []string{"20", "3"}}}},
		{"no numbers here", Options{}, nil},
	}
	for _, c := range cases {
		if got := PreviewText(c.text, c.options).Columns; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %+v, want %+v", c.text, got, c.want)
		}
	}
}
