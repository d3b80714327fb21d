//go:build outside

package hinge_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

func TestOptimisationGuide(t *testing.T) { followGuide(t, "docs/guide-optimisation.md") }
func TestProductGuide(t *testing.T)      { followGuide(t, "docs/guide-product.md") }

// followGuide writes a guide's models. Its Python blocks are then one script, which must print its text blocks.
func followGuide(t *testing.T, path string) {
	dir := t.TempDir()
	stopOn(t, os.CopyFS(dir, os.DirFS("examples")))
	run := func(folder string, words ...string) {
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Dir = folder
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", words, err, out)
		}
	}
	program := filepath.Join(dir, "hinge")
	run(".", "go", "build", "-o", program, "./cmd/hinge")
	page := string(must(os.ReadFile(path)))
	writesModel := regexp.MustCompile(`(?m)^(?:\$ )?hinge ((?:pieces torque|compile -e).*)$`)
	for _, command := range writesModel.FindAllStringSubmatch(page, -1) {
		run(dir, append([]string{program}, strings.Fields(strings.ReplaceAll(command[1], "'", ""))...)...)
	}
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks[block[1]] += block[2]
	}
	if got := string(weightstest.Python(t, dir, blocks["python"])); got != blocks["text"] || got == "" {
		t.Errorf("the examples print\n%sbut the guide shows\n%s", got, blocks["text"])
	}
}
