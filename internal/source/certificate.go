package source

import "github.com/hinge-relu/hinge/internal/format/certificate"

// Certificate reads a certificate, within the limits on any file.
func Certificate(spec Spec) (certificate.File, error) {
	release, err := spec.load()
	if err != nil {
		return certificate.File{}, err
	}
	defer release()
	data, err := spec.contents.bytes()
	if err != nil {
		return certificate.File{}, named(spec, err)
	}
	file, err := certificate.Read(decode(data))
	return file, named(spec, err)
}
