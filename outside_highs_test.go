//go:build outside

package hinge_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

// answerQuestions solves each question of a JSON file, on one thread and to a gap of 0.
const answerQuestions = `
import json, sys, time, highspy
answers = []
for q in json.load(open(sys.argv[1])):
    h = highspy.Highs()
    options = dict(output_flag=False, threads=1, mip_rel_gap=0.0, mip_abs_gap=0.0, time_limit=q["Patience"] or 1e9)
    for option, value in dict(options, solve_relaxation=q["Relax"]).items():
        h.setOptionValue(option, value)
    assert h.readModel(q["Path"]) == highspy.HighsStatus.kOk, q["Path"]  # a dropped coefficient gives a warning
    columns = {name: i for i, name in enumerate(h.getLp().col_names_)}
    if q["Goal"]:
        h.changeColsCost(len(columns), range(len(columns)), [0] * len(columns))
        for name, cost in q["Goal"].items():
            twin = name.replace("y", "v")
            h.changeColCost(columns[twin if twin in columns else name], cost)
    if q["Minimise"]:
        h.changeObjectiveSense(highspy.ObjSense.kMinimize)
    for name, value in (q["Fix"] or {}).items():
        h.changeColBounds(columns[name], value, value)
    if q["Side"]:
        which = [columns[name] for name in q["Side"]]
        added = h.addRow(-highspy.kHighsInf, q["AtMost"], len(which), which, list(q["Side"].values()))
        assert added == highspy.HighsStatus.kOk, q
    start = time.process_time()
    h.run()
    answer = dict(Seconds=time.process_time() - start, Status=h.modelStatusToString(h.getModelStatus()))
    if answer["Status"] == "Optimal":
        values = h.getSolution().col_value
        answer["Objective"] = h.getObjectiveValue()
        answer["Values"] = {name: values[i] for name, i in columns.items() if name[0] in "xy"}
    answers.append(answer)
print(json.dumps(answers))
`

// highsQuery is a model, and what a user changes before solving it.
type highsQuery struct {
	Path            string
	Goal            map[string]float64 // replaces the objective; an output stands for its twin, if it has one
	Minimise, Relax bool
	Fix             map[string]float64
	Side            map[string]float64 // the terms of a further row
	AtMost          float64
	Patience        float64 // in seconds; 0 is no limit
}

type answer struct {
	Status             string
	Objective, Seconds float64
	Values             map[string]float64 // of the inputs and outputs
}

func askHighs(t testing.TB, questions []highsQuery) (answers []answer) {
	t.Helper()
	text, err := json.Marshal(questions)
	stopOn(t, err)
	out := weightstest.Python(t, "", answerQuestions, scratchFile(t, "questions.json", text))
	stopOn(t, json.Unmarshal(out, &answers))
	return answers
}

// exam gathers questions with their checks, so that one process answers them all.
type exam struct {
	questions []highsQuery
	checks    []func(answer)
}

func (e *exam) ask(q highsQuery, check func(answer)) {
	e.questions = append(e.questions, q)
	e.checks = append(e.checks, check)
}

func (e *exam) run(t *testing.T) {
	t.Helper()
	for i, a := range askHighs(t, e.questions) {
		e.checks[i](a)
	}
}

func piecesModel(t testing.TB, f *hinge.Func) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pieces.lp")
	_, _, err := hinge.ExportPieces(t.Context(), f, hinge.PiecesOptions{}, path)
	stopOn(t, err)
	return path
}

func networkModel(t testing.TB, f *hinge.Func) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "network.lp")
	saveAs(t, networkOf(t, f, hinge.CompileOptions{}), path, hinge.WriteOptions{})
	return path
}

func nameOfInput(k int) string  { return fmt.Sprint("x", k+1) }
func nameOfOutput(o int) string { return fmt.Sprint("y", o+1) }

func exactly(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
