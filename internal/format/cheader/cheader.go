// Package cheader writes the declarations of generated C functions, as a header or at the top of their source.
package cheader

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/identifier"
)

// Header declares some functions, with C linkage in C++ too.
type Header struct {
	Name        string   // of the main function
	Comment     []string // lines, in which users' text has been quoted
	Prototypes  []string
	NeedsStdint bool
}

// stdintName matches the names that stdint.h declares or reserves.
var stdintName = regexp.MustCompile(`^(u?int\w*_t|(U?INT\w*|SIZE|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_(MIN|MAX|WIDTH|C))$`)

// VetName refuses a name that a function cannot have.
func VetName(name string) error {
	better := identifier.From(name)
	if stdintName.MatchString(name) {
		better = "net_" + name
	}
	if better == name {
		return nil
	}
	return fault.Inputf("%q is reserved in C or is not an identifier; try --name %s", name, better)
}

// Write writes a header file.
func (h Header) Write(w io.Writer) error {
	guard := "HINGE_" + h.Name + "_H" // in the name's own case, so that f and F do not clash
	_, err := fmt.Fprintf(w, "%s\n#ifndef %s\n#define %[2]s\n\n%s\n#endif\n", h.comment(), guard, h.declarations())
	return err
}

// WriteDeclarations writes what the header says, for the top of a source file.
func (h Header) WriteDeclarations(w io.Writer) error {
	_, err := io.WriteString(w, h.comment()+"\n"+h.declarations())
	return err
}

func (h Header) comment() string {
	var text strings.Builder
	for _, line := range h.Comment {
		text.WriteString(strings.TrimSpace("// "+line) + "\n")
	}
	return text.String()
}

func (h Header) declarations() string {
	text := "#ifdef __cplusplus\nextern \"C\" {\n#endif\n" +
		strings.Join(h.Prototypes, "\n") +
		"\n#ifdef __cplusplus\n}\n#endif\n"
	if h.NeedsStdint {
		return "#include <stdint.h>\n\n" + text
	}
	return text
}

// Stem returns what the function in one of some files is named after: the file's name without its extension.
// A header takes that of a .c file among them, unless one has its own.
func Stem(path string, paths []string) string {
	stemOf := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	var sources []string
	for _, other := range paths {
		if strings.EqualFold(filepath.Ext(other), ".c") {
			sources = append(sources, stemOf(other))
		}
	}
	if !IsHeader(path) || sources == nil || slices.Contains(sources, stemOf(path)) {
		return stemOf(path)
	}
	return sources[0]
}

// IsHeader reports whether a path names a header.
func IsHeader(path string) bool { return strings.EqualFold(filepath.Ext(path), ".h") }
