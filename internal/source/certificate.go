package source

import "github.com/hinge-relu/hinge/internal/format/certificate"

// Certificate reads a certificate, within the limits on any file.
func Certificate(spec Spec) (certificate.File, error) {
	if err := spec.load(); err != nil {
		return certificate.File{}, err
	}
	file, err := certificate.Read(decode(spec.data))
	return file, named(spec, err)
}
