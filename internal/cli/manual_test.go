package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/testfiles"
)

// shown is a command in the manual, and what it is shown to print.
type shown struct{ command, output string }

// commandsIn returns the hinge commands in the fenced blocks of a page. In a console
// block they follow a prompt and are followed by their output. A text block is not run.
func commandsIn(page string) (all []shown) {
	fence, inside, following := "", false, false
	for line := range strings.Lines(page) {
		if kind, ok := strings.CutPrefix(line, "```"); ok {
			fence, inside, following = strings.TrimSpace(kind), !inside, false
			continue
		}
		command, prompted := strings.CutPrefix(strings.Replace(line, "go run ./cmd/hinge ", "hinge ", 1), "$ ")
		switch {
		case !inside || fence == "text":
		case strings.HasPrefix(command, "hinge ") && prompted == (fence == "console") && !strings.Contains(command, "../"):
			all, following = append(all, shown{command: command}), prompted
		case prompted:
			following = false
		case following:
			all[len(all)-1].output += line
		}
	}
	return all
}

// rehearse runs commands in turn, in a folder of a copy of the repository. A comment "# exit code N"
// says that one fails. In the output, "..." stands for the rest of a line, or alone for any lines.
func rehearse(t *testing.T, folder string, commands []shown) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	if err := furnish(dir); err != nil {
		t.Fatal(err)
	}
	for _, c := range commands {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", c.command)
		cmd.Dir = filepath.Join(dir, folder)
		out, err := cmd.CombinedOutput()
		_, comment, _ := strings.Cut(c.command, "# exit code ")
		want, _ := strconv.Atoi(strings.TrimSpace(comment)) // 0 without a comment
		pattern := regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(c.output), `(.*\n)*`)
		pattern = "^" + strings.ReplaceAll(pattern, `\.\.\.`, ".*")
		if exitCode(err) != want || !regexp.MustCompile(pattern).Match(out) {
			t.Errorf("$ %sexit code %d, and printed\n%s\nbut the manual shows exit code %d and\n%s", c.command, exitCode(err), out, want, c.output)
		}
	}
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testfiles.Root(), "docs", "*.md")) // the pattern is well formed
	texts := map[string]string{}
	for _, path := range append(paths, filepath.Join(testfiles.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

func TestManual(t *testing.T) {
	t.Parallel()
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			commands, folder := commandsIn(text), "."
			if strings.HasPrefix(filepath.Base(path), "guide") {
				if folder = "examples"; len(commands) == 0 {
					t.Error("no command was found")
				}
			}
			rehearse(t, folder, commands)
		})
	}
}
