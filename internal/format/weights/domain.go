package weights

import (
	"encoding/json"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

const domainKey = "hinge.domain"

// domainRecord is the set of x within Box that have A x <= B.
type domainRecord struct {
	Box [][2]*number `json:"box"` // per input, with null for an end that is missing
	A   [][]number   `json:"A,omitempty"`
	B   []number     `json:"b,omitempty"`
}

// number is an exact number in a JSON string.
type number struct{ rat.Rat }

func (x number) MarshalText() ([]byte, error) { return []byte(literal.Exact(x.Rat)), nil }

func (x *number) UnmarshalText(text []byte) (err error) {
	x.Rat, err = literal.ParseLong(string(text))
	return err
}

func encodeDomain(domain polytope.Polyhedron) string {
	box, others := interval.SplitBounds(domain.Dim, domain.Rows)
	record := domainRecord{Box: make([][2]*number, len(box))}
	for i, side := range box {
		if side.HasLo {
			record.Box[i][0] = &number{side.Lo}
		}
		if side.HasHi {
			record.Box[i][1] = &number{side.Hi}
		}
	}
	for _, i := range others {
		row := make([]number, domain.Dim)
		for _, t := range domain.Rows[i].Terms {
			row[t.Var] = number{t.Coef.Neg()}
		}
		record.A = append(record.A, row)
		record.B = append(record.B, number{domain.Rows[i].Const})
	}
	text, _ := json.Marshal(record) // every number has an encoding
	return string(text)
}

// RecordedDomain returns the domain that Metadata recorded for a function of so many inputs.
// It has no rows if there is none, or if it does not fit, as after another tool has edited the file.
func RecordedDomain(metadata map[string]string, inputs int) polytope.Polyhedron {
	none := polytope.Polyhedron{Dim: inputs}
	var record domainRecord
	err := json.Unmarshal([]byte(metadata[domainKey]), &record)
	if err != nil || len(record.Box) != inputs || len(record.A) != len(record.B) {
		return none
	}
	box := make(interval.Box, inputs)
	for i, ends := range record.Box {
		if ends[0] != nil {
			box[i].Lo, box[i].HasLo = ends[0].Rat, true
		}
		if ends[1] != nil {
			box[i].Hi, box[i].HasHi = ends[1].Rat, true
		}
		if box[i].Empty() {
			return none
		}
	}
	var rows []linear.Form
	for i, row := range record.A {
		if len(row) != inputs {
			return none
		}
		coefficients := make([]rat.Rat, inputs)
		for j, x := range row {
			coefficients[j] = x.Rat
		}
		rows = append(rows, polytope.AtMost(coefficients, record.B[i].Rat))
	}
	domain := polytope.FromBox(box).With(rows...)
	if len(rows) > 0 && domain.Empty() {
		return none
	}
	return domain
}
