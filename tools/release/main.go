// Command release builds the archives and the Python wheels for Linux, macOS and Windows, and their checksums:
//
//	go run -C tools ./release -version v1.0.0
//
// The same tree and Go version give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/hinge-relu/hinge/tools/internal/notices"
)

const (
	root    = ".." // of the repository, as this program runs in tools
	command = "./cmd/hinge"
	stamp   = "github.com/hinge-relu/hinge/internal/cli.version"
)

type target struct{ os, arch string }

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version, as in v1.0.0")
	out := flag.String("out", filepath.Join(root, "dist"), "the folder for the archives")
	targets := flag.String("targets", "darwin/amd64,darwin/arm64,linux/amd64,linux/arm64,windows/amd64,windows/arm64", "what to build for")
	flag.Parse()
	if err := release(*version, *out, strings.Split(*targets, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(version, out string, targets []string) error {
	if !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.-]+)?$`).MatchString(version) {
		return errors.New("give a version such as -version v1.0.0")
	}
	manual, err := manual()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, pair := range targets {
		system, arch, ok := strings.Cut(pair, "/")
		if !ok {
			return fmt.Errorf("%q is not a target such as linux/amd64", pair)
		}
		products, err := target{system, arch}.products(version, manual)
		if err != nil {
			return fmt.Errorf("%s: %w", pair, err)
		}
		for _, product := range products {
			if err := os.WriteFile(filepath.Join(out, product.name), product.data, product.mode); err != nil {
				return err
			}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(product.data), product.name)
			fmt.Println(product.name)
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// manual returns the files that go into every archive.
func manual() (files []file, err error) {
	tree := os.DirFS(root)
	tops, err := fs.Glob(tree, "LICEN[CS]E*")
	if err != nil {
		return nil, err
	}
	for _, top := range append(tops, "README.md", "docs", "examples") {
		err := fs.WalkDir(tree, top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(tree, path)
			files = append(files, file{path, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// products returns the archive and the wheel of the target, which hold the same program.
func (t target) products(version string, manual []file) ([]file, error) {
	program, err := t.build(version)
	if err != nil {
		return nil, err
	}
	licences, err := notices.Of(command, t.runGo)
	if err != nil {
		return nil, err
	}
	terms := file{notices.File, 0o644, licences}
	archive, err := t.archive(version, append([]file{program, terms}, manual...))
	if err != nil {
		return nil, err
	}
	if platformTags[t] == nil {
		log.Printf("%s/%s gets no wheel, since its platform tag is not listed", t.os, t.arch)
		return []file{archive}, nil
	}
	wheel, err := t.wheel(version, program, terms)
	return []file{archive, wheel}, err
}

func (t target) archive(version string, files []file) (file, error) {
	folder := strings.Join([]string{"hinge", version, t.os, t.arch}, "_")
	if t.os == "windows" {
		data, err := packZip(folder, files)
		return file{folder + ".zip", 0o644, data}, err
	}
	data, err := packTar(folder, files)
	return file{folder + ".tar.gz", 0o644, data}, err
}

func (t target) build(version string) (program file, err error) {
	scratch, err := os.MkdirTemp("", "hinge-release")
	if err != nil {
		return program, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	program = file{name: "hinge", mode: 0o755}
	if t.os == "windows" {
		program.name += ".exe"
	}
	path := filepath.Join(scratch, program.name)
	if _, err := t.runGo("build", "-trimpath", "-ldflags", "-s -w -X "+stamp+"="+version, "-o", path, command); err != nil {
		return program, err
	}
	// The linker ignores -X for a variable that does not exist.
	if t == (target{runtime.GOOS, runtime.GOARCH}) {
		printed, err := exec.Command(path, "--version").Output()
		if err != nil {
			return program, err
		}
		if !strings.HasSuffix(strings.TrimSpace(string(printed)), " "+version) {
			return program, fmt.Errorf("--version prints %q", printed)
		}
	}
	program.data, err = os.ReadFile(path)
	return program, err
}

// runGo runs the go command for the target, in the repository.
func (t target) runGo(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	cmd.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0")
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
