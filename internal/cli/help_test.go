package cli

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/testfiles"
)

// screenLines is the height of the terminal that help must fit.
const screenLines = 40

var commandNames = []string{"compile", "pieces", "verify", "prove", "check", "inspect", "eval", "plot", "describe"}

// printed returns the standard output of hinge with these arguments.
func printed(t *testing.T, arguments string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "hinge", strings.Fields(arguments)...).Output()
	if err != nil {
		t.Fatalf("hinge %s: %v", arguments, err)
	}
	return string(out)
}

// describedFlags returns the long name of each flag that has a line of its own, with its short name if it has one.
func describedFlags(help string) map[string]string {
	flags := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[a-z-]+)`).FindAllStringSubmatch(help, -1) {
		flags[match[2]] = match[1]
	}
	return flags
}

func TestHelpFitsAScreen(t *testing.T) {
	t.Parallel()
	requests := []string{"--help", "help sources"}
	for _, name := range commandNames {
		requests = append(requests, name+" --help")
	}
	for _, request := range requests {
		lines := slices.Collect(strings.Lines(printed(t, request)))
		if len(lines) > screenLines {
			t.Errorf("hinge %s prints %d lines", request, len(lines))
		}
		for _, line := range lines {
			if len(line)-len("\n") > helpWidth {
				t.Errorf("hinge %s prints a line that is too long:\n%s", request, line)
			}
		}
	}
}

func TestHelpExamplesRun(t *testing.T) {
	t.Parallel()
	for _, name := range append([]string{""}, commandNames...) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			help := printed(t, name+" --help")
			examples := regexp.MustCompile(`\nExamples:\n((  hinge .*\n)+)`).FindStringSubmatch(help)
			if examples == nil {
				t.Fatalf("no examples in\n%s", help)
			}
			var commands []shown
			for line := range strings.Lines(examples[1]) {
				commands = append(commands, shown{command: line})
			}
			rehearse(t, ".", commands)
		})
	}
}

// TestHelpLeadsToEveryFlag takes the flags from the shell's completion, which does not depend on the help.
func TestHelpLeadsToEveryFlag(t *testing.T) {
	t.Parallel()
	manual := pages(t)
	docs := filepath.Join(testfiles.Root(), "docs")
	reference := manual[filepath.Join(docs, "reference.md")] + manual[filepath.Join(docs, "sources.md")]
	topics := printed(t, "help") + printed(t, "help sources")
	for _, name := range commandNames {
		brief := printed(t, name+" --help")
		described := describedFlags(brief + topics)
		inFull := describedFlags(printed(t, "help "+name))
		flags := regexp.MustCompile(`(?m)^--[a-z-]+`).FindAllString(printed(t, "__complete "+name+" --"), -1)
		if len(flags) != len(inFull) || len(flags) < len(readFlags) {
			t.Errorf("%s completes %d flags, and its full help has %d", name, len(flags), len(inFull))
		}
		for _, flag := range flags {
			if flag != "--help" && !slices.Contains(strings.Fields(brief), flag) {
				t.Errorf("%s --help does not name %s", name, flag)
			}
			short, found := described[flag]
			if !found {
				t.Errorf("neither %s --help nor a topic that it points to describes %s", name, flag)
			}
			if !strings.Contains(reference, "`"+flag) && (short == "" || !strings.Contains(reference, "`"+short)) {
				t.Errorf("the reference lacks %s", flag)
			}
		}
	}
}
