//go:build !(amd64 || arm64) || purego

package bounds

import "github.com/hinge-relu/hinge/internal/check/relax"

var kernel relax.Kernel = relax.Plain
