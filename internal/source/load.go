package source

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hinge-relu/hinge/internal/fault"
)

// smallBytes is what may be held in memory before it is known to be within the limits.
const smallBytes = 64 << 20

// Text returns a reader of the text in r, which is UTF-8 unless a byte-order mark says otherwise.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

func decode(data []byte) string {
	var text strings.Builder
	text.Grow(len(data))
	_, _ = io.Copy(&text, Text(bytes.NewReader(data))) // the decoders replace what they cannot read, and never fail
	return text.String()
}

// Extension returns the extension of a path in lower case.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// FormatExtension returns the extension that names the format of a file to be read, which stands before any .gz.
func FormatExtension(path string) string {
	return Extension(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// Unzipped returns a reader of what r holds, which is gzipped if its path ends in .gz.
func Unzipped(path string, r io.Reader) (io.Reader, error) {
	if Extension(path) != ".gz" {
		return r, nil
	}
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, notGzip(err)
	}
	return gzipReader{unzipped}, nil
}

// gzipReader says what its errors mean.
type gzipReader struct{ io.Reader }

func (r gzipReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = notGzip(err)
	}
	return n, err
}

// notGzip does not wrap its cause, which may be io.EOF and must not pass for the end of the data.
func notGzip(cause error) error {
	if _, system := errors.AsType[*fs.PathError](cause); system {
		return Cause(cause)
	}
	return fault.Inputf("this is not a whole gzip file (%s); copy it again, or take .gz off its name if it is not gzipped",
		cause.Error())
}

// contents is a file or a stream that is within the limit on size, and can be read any number of times.
type contents struct {
	path    string
	stored  *io.SectionReader
	size    int64 // once unzipped
	release func()
}

// open returns a reader of the contents from their start.
func (c *contents) open() (io.Reader, error) {
	return Unzipped(c.path, io.NewSectionReader(c.stored, 0, c.stored.Size()))
}

func (c *contents) bytes() ([]byte, error) {
	r, err := c.open()
	if err != nil {
		return nil, err
	}
	data := make([]byte, c.size)
	_, err = io.ReadFull(r, data)
	return data, Cause(err)
}

// Load returns what a file holds, unzipped if it is gzipped, and within the limit on size.
func Load(path string) ([]byte, error) {
	c, err := openContents(path, nil)
	if err != nil {
		return nil, err
	}
	defer c.release()
	return c.bytes()
}

// load opens the file or the stream of a source, if it has one. The caller ends by calling release.
func (spec *Spec) load() (release func(), err error) {
	if spec.Reader == nil && spec.Path == "" {
		return func() {}, nil
	}
	spec.contents, err = openContents(spec.Path, spec.Reader)
	if err == nil {
		return spec.contents.release, nil
	}
	if errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(spec.Path, "(+*") && filepath.Ext(spec.Path) == "" {
		err = fmt.Errorf("%w; if this is a formula, put -e before it", err)
	}
	return nil, named(*spec, err)
}

// openContents takes the stream if there is one, and otherwise the file.
func openContents(path string, stream io.Reader) (*contents, error) {
	c := &contents{path: path, release: func() {}}
	var err error
	if stream != nil {
		err = c.storeStream(stream)
	} else {
		err = c.storeFile()
	}
	if err == nil {
		err = c.measure()
	}
	if err != nil {
		c.release()
		return nil, Cause(err)
	}
	return c, nil
}

func (c *contents) storeFile() error {
	file, err := os.Open(c.path)
	if err != nil {
		return err
	}
	closeFile := func() { _ = file.Close() } // it is only read
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 { // a pipe or a device
		defer closeFile()
		return c.storeStream(file)
	}
	c.stored = io.NewSectionReader(file, 0, info.Size())
	c.release = closeFile
	return nil
}

// storeStream keeps what can be read only once: in memory, or if it is long, in a temporary file.
func (c *contents) storeStream(r io.Reader) error {
	start, err := io.ReadAll(io.LimitReader(r, smallBytes))
	if err != nil || len(start) < smallBytes {
		c.stored = io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start)))
		return err
	}
	spool, err := os.CreateTemp("", "hinge-")
	if err != nil {
		return noRoom(err)
	}
	// Where the system allows, the file loses its name at once, so that not even a killed process leaves it behind.
	unlinked := os.Remove(spool.Name()) == nil
	c.release = func() {
		_ = spool.Close()
		if !unlinked {
			_ = os.Remove(spool.Name())
		}
	}
	size, err := io.Copy(spool, io.LimitReader(io.MultiReader(bytes.NewReader(start), r), fault.MaxFileBytes))
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == spool.Name() {
		return noRoom(err)
	}
	c.stored = io.NewSectionReader(spool, 0, size)
	return err
}

func noRoom(cause error) error {
	return fault.Inputf("a stream of over 64 MiB is kept in a temporary file, which failed (%s); "+
		"give the path of a file instead", cause.Error())
}

// measure sets the size, and refuses one past the limit without holding the contents in memory.
func (c *contents) measure() error {
	c.size = c.stored.Size()
	what := "its size"
	if c.size < fault.MaxFileBytes && Extension(c.path) == ".gz" {
		r, err := c.open()
		if err != nil {
			return err
		}
		if c.size, err = io.Copy(io.Discard, io.LimitReader(r, fault.MaxFileBytes)); err != nil {
			return err
		}
		what = "once decompressed, its size"
	}
	if c.size >= fault.MaxFileBytes {
		return fault.Inputf("%s reaches 2 GiB, which is the limit; split it or thin it out", what)
	}
	return nil
}

// FilesBehind returns the path of the file that r reads, as standard input does after <, or else nothing.
func FilesBehind(r io.Reader) []string {
	if file, ok := r.(*os.File); ok {
		return []string{file.Name()}
	}
	return nil
}

// Cause strips the operation and the path from an error of the file system.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
