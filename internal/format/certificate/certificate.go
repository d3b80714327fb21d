// Package certificate reads and writes certificates as JSON. docs/certificates.md describes the format.
//
// Reading checks only that a file is well formed. Whether it proves anything is for package check to say.
package certificate

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/proof"
)

// version is that of the files written, and the newest that is read.
const version = 1

// File is a certificate as it was read.
type File struct {
	proof.Certificate
	Intact bool // the file's digest is that of its contents
}

// Write writes c. The same certificate always gives the same bytes.
func Write(w io.Writer, c proof.Certificate) error {
	var text bytes.Buffer
	e := &encoder{Encoder: exactjson.NewEncoder(&text)}
	e.certificate(c)
	if err := cmp.Or(e.Flush(), e.err); err != nil {
		return err
	}
	digest, err := digestOf(text.Bytes(), "")
	if err != nil {
		return fault.Internalf("the certificate is not JSON: %w", err)
	}
	text.Truncate(text.Len() - len("}"))
	text.WriteString(",\n\"digest\": \"" + digest + "\"}\n")
	if err := withinLimits(text.Bytes()); err != nil {
		return err
	}
	_, err = text.WriteTo(w)
	return err
}

// withinLimits refuses a certificate that would be too large to read back.
func withinLimits(text []byte) error {
	if int64(len(text)) > fault.MaxFileBytes {
		return fault.TooLargef("the certificate would pass the limit of %d GiB for a file", fault.MaxFileBytes>>30)
	}
	for between := range bytes.SplitSeq(text, []byte(`"`)) {
		if len(between) > maxDigits && len(bytes.Trim(between, "-/0123456789")) == 0 {
			return fault.TooLargef("a number in the certificate would pass the limit of %d digits", maxDigits)
		}
	}
	return nil
}

// Read reads a certificate. A wrong digest is no error, so that the caller can first look for a step that fails.
func Read(text string) (File, error) {
	file, err := read(text)
	if err != nil {
		// If the text is not JSON at all, that explains more than the value at which reading stopped.
		return File{}, cmp.Or(exactjson.CheckSyntax(text), err)
	}
	return file, nil
}

func read(text string) (File, error) {
	c, stated, err := decode(text)
	if err != nil {
		return File{}, err
	}
	digest, err := digestOf(text, stated)
	if err != nil {
		return File{}, notJSON(text, 0, err)
	}
	return File{c, digest == stated}, nil
}

// digestOf returns the SHA-256 of the canonical JSON (RFC 8785) of a well-formed certificate,
// leaving out the digest that it states, if any. It fails if the text is not JSON.
func digestOf[Text string | []byte](text Text, stated string) (string, error) {
	// Every JSON number in a certificate is a small integer that is spelled canonically, and no key is repeated.
	options := []jsontext.Options{jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true)}
	canonical, err := jsontext.AppendFormat(make([]byte, 0, len(text)), text, options...)
	if err != nil {
		return "", err
	}
	// Only "claim" sorts before "digest", and quotes in its text are escaped, so the first match is the key.
	before, after, _ := bytes.Cut(canonical, []byte(`"digest":"`+stated+`",`))
	hash := sha256.New()
	hash.Write(before)
	hash.Write(after)
	return hex.EncodeToString(hash.Sum(nil)), nil
}
