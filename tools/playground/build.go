package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/hinge-relu/hinge/tools/internal/notices"
)

const (
	root    = ".." // of the repository, as this program runs in tools
	command = "./playground/wasm"
)

func build() (site, error) {
	fmt.Fprintln(os.Stderr, "Building the playground, which takes a minute or two the first time.")
	files, err := bundle()
	if err != nil {
		return nil, err
	}
	// Servers take .gz for an encoding, which some then undo and some do not. This name they leave alone.
	files["hinge.wasm.gzip"], err = compressedProgram()
	if err != nil {
		return nil, err
	}
	files[notices.File], err = notices.Of(command, runGo)
	return files, err
}

// bundle returns the page, its style sheet and its scripts.
func bundle() (site, error) {
	repository, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	goroot, err := runGo("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	result := api.Build(api.BuildOptions{
		AbsWorkingDir:       filepath.Join(repository, "playground", "src"),
		EntryPoints:         []string{"index.html", "icon.svg", "style.css", "main.ts"},
		EntryPointsAdvanced: []api.EntryPoint{{InputPath: "worker/main.ts", OutputPath: "worker"}},
		Alias: map[string]string{ // src/modules.d.ts declares these
			"go-runtime": filepath.Join(goroot, "lib", "wasm", "wasm_exec.js"),
			"examples":   filepath.Join(repository, "examples"),
		},
		Loader:           map[string]api.Loader{".html": api.LoaderCopy, ".svg": api.LoaderCopy, ".json": api.LoaderText},
		Bundle:           true,
		MinifyWhitespace: true,
		MinifySyntax:     true,
		Target:           api.ES2023,
		Outdir:           "site", // nothing is written there, but several files need a folder
		LogLevel:         api.LogLevelWarning,
	})
	if len(result.Errors) > 0 {
		return nil, errors.New("the page does not build")
	}
	files := site{}
	for _, file := range result.OutputFiles {
		files[filepath.Base(file.Path)] = file.Contents
	}
	return files, nil
}

// compressedProgram returns hinge as WebAssembly, gzipped.
func compressedProgram() (compressed []byte, err error) {
	scratch, err := os.MkdirTemp("", "hinge-playground")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	path := filepath.Join(scratch, "hinge.wasm")
	if _, err := runGo("build", "-trimpath", "-ldflags", "-s -w", "-o", path, command); err != nil {
		return nil, fmt.Errorf("building %s: %w", command, err)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var buffer bytes.Buffer
	zipper := gzip.NewWriter(&buffer)
	_, err = zipper.Write(program)
	err = errors.Join(err, zipper.Close())
	return buffer.Bytes(), err
}

// runGo runs the go command for a browser, in the repository.
func runGo(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
