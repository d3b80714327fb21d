//go:build linux

package hinge_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

const releasedCommit = "bf25680"

// releasedCommand builds the release from the history into the user's cache, unless it is there.
func releasedCommand(b *testing.B) string {
	cache, err := os.UserCacheDir()
	stopOn(b, err)
	path := filepath.Join(cache, "hinge", "hinge-"+releasedCommit)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	tree := b.TempDir()
	unpack := exec.Command("sh", "-c", `git archive -o "$1/tree.tar" "$0" && tar -C "$1" -xf "$1/tree.tar"`,
		releasedCommit, tree)
	if text, err := unpack.CombinedOutput(); err != nil {
		b.Fatalf("this needs a clone with its history: %v\n%s", err, text)
	}
	buildCommand(b, tree, path)
	return path
}

// question is a command line, given the program that is to run it, and the exit code that it ends with.
type question struct {
	name string
	args func(b *testing.B, p program) []string
	code int
	long bool // it takes seconds, or its certificate does
}

// BenchmarkRelease times the commands beside the release, and check beside the command that wrote its certificate.
// The targets are an of-release of at most 1.5 for compile and 1 for the others, and an of-writer of at most 1.
// With -short it leaves out what takes seconds.
func BenchmarkRelease(b *testing.B) {
	const gigabytes, seconds = 8, 300 // far above what any case takes
	release, current := program{releasedCommand(b), gigabytes, seconds}, program{currentCommand(b), gigabytes, seconds}
	each := func(group string, questions []question, measure func(*testing.B, question)) {
		for _, q := range questions {
			if !q.long || !testing.Short() {
				b.Run(group+"/"+q.name, func(b *testing.B) { measure(b, q) })
			}
		}
	}
	beside := func(b *testing.B, q question) {
		before, now := q.args(b, release), q.args(b, current)
		last := byTurns(b, "of-release",
			func() finished { return release.mustRun(b, q.code, before...) },
			func() finished { return current.mustRun(b, q.code, now...) })
		compareReports(b, last)
	}
	check := func(b *testing.B, q question) {
		proof := filepath.Join(b.TempDir(), "proof.json")
		args := append(q.args(b, current), "--certificate", proof)
		byTurns(b, "of-writer",
			func() finished { return current.mustRun(b, 0, args...) },
			func() finished { return current.mustRun(b, 0, "check", proof) })
		file, err := os.Stat(proof)
		stopOn(b, err)
		b.ReportMetric(float64(file.Size())/1e6, "file-MB")
	}
	each("compile", compileQuestions(), beside)
	each("verify", verifyQuestions(), beside)
	each("pieces", piecesQuestions(), beside)
	each("check-compile", compileQuestions(), check)
	each("check-verify", slices.DeleteFunc(verifyQuestions(), func(q question) bool { return q.code != 0 }), check)
}

// compareReports requires the same cells of both commands, and no more neurons of the second.
func compareReports(b *testing.B, runs [2]finished) {
	var reports [2]struct{ Neurons, Cells int }
	for i, run := range runs {
		stopOn(b, json.Unmarshal(run.stdout, &reports[i]))
	}
	before, now := reports[0], reports[1]
	if before.Neurons > 0 {
		b.ReportMetric(float64(now.Neurons), "neurons")
		b.ReportMetric(float64(before.Neurons), "neurons-of-release")
	}
	if now.Neurons > before.Neurons || now.Cells != before.Cells {
		b.Errorf("the release has %+v, and this tree %+v", before, now)
	}
}

func compileQuestions() (questions []question) {
	for _, group := range []struct {
		name  string
		cases []compileCase
	}{
		{"table", tableCases()}, {"thinning", thinningCases()}, {"controller", controllerCases()},
		{"grid", gridCases()}, {"few-layers", fewLayerCases()},
	} {
		for _, c := range group.cases {
			args := func(b *testing.B, _ program) []string { return c.args(b, filepath.Join(b.TempDir(), "out.onnx")) }
			questions = append(questions, question{name: group.name + "/" + c.name, args: args, long: c.long})
		}
	}
	return questions
}

func (c compileCase) args(b *testing.B, out string) []string {
	args := append([]string{"compile", c.file(b), "-o", out}, dashed(c.flags)...)
	if c.options.Depth > 0 {
		args = append(args, fmt.Sprint("--depth=", c.options.Depth))
	}
	if c.options.MaxError != nil {
		args = append(args, "--max-error="+c.options.MaxError.RatString())
	}
	return args
}

// args returns the file and its flags as they are typed.
func (p publicFile) args(b *testing.B) []string {
	args := []string{testfiles.Path(b, p.path)}
	for _, flag := range p.flags {
		name, value, _ := strings.Cut(flag, "=")
		if strings.HasSuffix(value, ".vnnlib") {
			value = testfiles.Path(b, value)
		}
		args = append(args, "--"+name+"="+value)
	}
	return args
}

func piecesQuestions() (questions []question) {
	for _, c := range countedNetworks {
		args := func(b *testing.B, _ program) []string { return append([]string{"pieces", "--count"}, c.args(b)...) }
		questions = append(questions, question{name: c.name(), args: args})
	}
	return append(questions, question{name: "written", args: func(b *testing.B, _ program) []string {
		out := filepath.Join(b.TempDir(), "pieces.json")
		return append([]string{"pieces", "-o", out}, publicNetwork("random_2-64-64-64-1").args(b)...)
	}})
}

func verifyQuestions() []question {
	pair := func(left string, right publicFile, more ...string) func(*testing.B, program) []string {
		return func(b *testing.B, _ program) []string {
			return slices.Concat([]string{"verify", testfiles.Path(b, left)}, right.args(b), more)
		}
	}
	const acas = "corpus/networks/acasxu_1_1"
	questions := []question{
		{name: "acas_two_exports", args: pair(acas+"_matlab.onnx", public(acas+"_pytorch.onnx"))},
		{name: "acas_nnet_against_onnx", args: pair(acas+".nnet", public(acas+"_pytorch.onnx", acasProperty3),
			"--scaling=ignore", "--tol=1e-3")},
	}
	for _, shape := range []string{"2-32-32-1", "4-16-16-1"} {
		full, half := publicNetwork("random_"+shape), publicNetwork("half_"+shape)
		near := func(factor float64) func(*testing.B, program) []string {
			return func(b *testing.B, p program) []string {
				gap := nearestFloat(compared(b, full.open(b), half.open(b), hinge.VerifyOptions{Worst: true}).Gap)
				return pair(full.path, half, fmt.Sprintf("--tol=%.3g", factor*gap))(b, p)
			}
		}
		questions = append(questions,
			question{name: shape + "/worst", args: pair(full.path, half, "--worst"), code: 1},
			question{name: shape + "/within", args: near(1.1), long: shape == "4-16-16-1"},
			question{name: shape + "/different", args: near(0.9), code: 1})
	}
	for _, c := range publicControllers {
		questions = append(questions, question{name: c.name(), args: c.againstItsNetwork,
			long: strings.HasPrefix(c.name(), "two_masses")})
	}
	return questions
}

// againstItsNetwork is what BenchmarkVerifyController asks, of a file that the program itself wrote.
func (p publicFile) againstItsNetwork(b *testing.B, command program) []string {
	out := filepath.Join(b.TempDir(), "controller.onnx")
	command.mustRun(b, 0, p.compileCase(hinge.CompileOptions{}).args(b, out)...)
	tolerance := sampleCells(b, p.open(b), true).largest / 1000
	return []string{"verify", testfiles.Path(b, p.path), out, fmt.Sprintf("--tol=%.3g", tolerance)}
}
