// Package syspath takes paths apart and joins them as the operating system would.
//
// The functions Dir, Join, Clean and Abs of path/filepath cancel ".." against the
// name before it. If that name is a symbolic link, the result is another file.
package syspath

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is more links in a row than any system follows, so reaching it means a loop.
const maxLinks = 255

// Dir returns the folder that holds path.
func Dir(path string) string {
	folder, _ := filepath.Split(path)
	if folder == "" {
		return "."
	}
	trimmed := strings.TrimRightFunc(folder, func(c rune) bool { return c == '/' || c == filepath.Separator })
	if trimmed == filepath.VolumeName(folder) {
		return folder // a root
	}
	return trimmed
}

// Beside returns the path of name, which is relative to the folder of path unless it is absolute.
func Beside(path, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	folder, _ := filepath.Split(path)
	joined := folder + filepath.FromSlash(name)
	if !strings.Contains(joined, "..") {
		return filepath.Clean(joined)
	}
	// Resolving the folder keeps a path short when one file leads to the next.
	resolved, err := filepath.EvalSymlinks(Dir(joined))
	if err != nil {
		return joined
	}
	return filepath.Join(resolved, filepath.Base(joined))
}

// Target returns the file that writing to path would change or create: path itself, unless that is a link.
func Target(path string) string {
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = Beside(path, next)
	}
	return path
}

// Same reports whether two paths lead to one file, which need not exist yet.
func Same(a, b string) bool {
	if sameExisting(a, b) {
		return true
	}
	a, b = Target(a), Target(b)
	return filepath.Base(a) == filepath.Base(b) && sameExisting(Dir(a), Dir(b))
}

func sameExisting(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
