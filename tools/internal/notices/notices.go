// Package notices collects the licences of what a program is built from.
package notices

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// noticeName matches the files in which a project states its terms. FTL is the FreeType licence.
var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice|patents|ftl)([-_][\w-]+)?(\.txt|\.md)?$`)

// File is the name under which the notices are handed out.
const File = "THIRD-PARTY-NOTICES.txt"

// Of returns the licences of Go and of all that a command is built from. A dependency without one is an error.
// runGo runs the go command for the system that the program is for, and returns what it prints, trimmed.
func Of(command string, runGo func(args ...string) (string, error)) ([]byte, error) {
	goroot, err := runGo("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	const format = "{{with .Module}}{{if .Main}}.{{else}}{{.Path}}@{{.Version}}{{end}}\t{{.Dir}}\t{{$.Dir}}{{end}}"
	packages, err := runGo("list", "-deps", "-f", format, command)
	if err != nil {
		return nil, err
	}
	paths := map[string]string{"Go/LICENSE": filepath.Join(goroot, "LICENSE")} // by heading
	for line := range strings.SplitSeq(packages, "\n") {
		fields := strings.Split(line, "\t")
		module, moduleDir, dir := fields[0], fields[1], fields[2]
		found := noticesAbove(dir, moduleDir)
		if len(found) == 0 && module != "." {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
		for _, path := range found {
			paths[module+filepath.ToSlash(strings.TrimPrefix(path, moduleDir))] = path
		}
	}
	text := []byte("hinge is built from the following works, each under its own terms.\n" +
		"It is based in part on the work of the FreeType Team, which it uses under the FreeType License.\n")
	for _, heading := range slices.Sorted(maps.Keys(paths)) {
		terms, err := os.ReadFile(paths[heading])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n%s\n%s\n\n%s", strings.Repeat("=", 78), heading, terms)
	}
	return text, nil
}

// noticesAbove returns the notices in dir, in its parents up to top, and in their folders named licenses.
func noticesAbove(dir, top string) (paths []string) {
	for ; len(dir) >= len(top); dir = filepath.Dir(dir) {
		for _, folder := range []string{dir, filepath.Join(dir, "licenses")} {
			entries, _ := os.ReadDir(folder) // most have no such folder
			for _, entry := range entries {
				if !entry.IsDir() && noticeName.MatchString(entry.Name()) {
					paths = append(paths, filepath.Join(folder, entry.Name()))
				}
			}
		}
	}
	return paths
}
