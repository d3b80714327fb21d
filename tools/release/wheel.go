package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// platformTags says where pip may install each target's wheel. The program needs no C library, so one wheel serves
// glibc and musl. macOS 12 is the oldest that Go supports.
var platformTags = map[target][]string{
	{"darwin", "amd64"}:  {"macosx_12_0_x86_64"},
	{"darwin", "arm64"}:  {"macosx_12_0_arm64"},
	{"linux", "amd64"}:   {"manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	{"linux", "arm64"}:   {"manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	{"windows", "amd64"}: {"win_amd64"},
	{"windows", "arm64"}: {"win_arm64"},
}

// project is the table of that name in pyproject.toml.
type project struct {
	Name, Version, Description, Readme string
	RequiresPython                     string `toml:"requires-python"`
	Dependencies, Classifiers          []string
}

// wheel returns the Python package with the program. That is a script of the wheel, so pip puts it on the path as it
// is, and it starts without Python.
func (t target) wheel(version string, program, notices file) (file, error) {
	p, err := readProject()
	if err != nil {
		return file{}, err
	}
	p.Version = pythonVersion(version)
	metadata, err := p.metadata()
	if err != nil {
		return file{}, err
	}
	files, err := module()
	if err != nil {
		return file{}, err
	}
	description := "Wheel-Version: 1.0\nGenerator: hinge\nRoot-Is-Purelib: false\n"
	for _, tag := range platformTags[t] {
		description += "Tag: py3-none-" + tag + "\n"
	}
	stem := strings.ReplaceAll(p.Name, "-", "_") + "-" + p.Version
	info := stem + ".dist-info/"
	files = append(files,
		file{stem + ".data/scripts/" + program.name, program.mode, program.data},
		file{info + "licenses/" + notices.name, notices.mode, notices.data},
		file{info + "METADATA", 0o644, metadata},
		file{info + "WHEEL", 0o644, []byte(description)})
	data, err := packZip("", append(files, record(info+"RECORD", files)))
	return file{stem + "-py3-none-" + strings.Join(platformTags[t], ".") + ".whl", 0o644, data}, err
}

func readProject() (project, error) {
	var document struct{ Project project }
	read, err := toml.DecodeFile(filepath.Join(root, "pyproject.toml"), &document)
	if err != nil {
		return project{}, err
	}
	for _, key := range read.Undecoded() {
		if key[0] == "project" {
			return project{}, fmt.Errorf("the wheel would lack %s of pyproject.toml; add it in tools/release", key)
		}
	}
	return document.Project, nil
}

func (p project) metadata() ([]byte, error) {
	text := fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\nSummary: %s\nRequires-Python: %s\n",
		p.Name, p.Version, p.Description, p.RequiresPython)
	for _, dependency := range p.Dependencies {
		text = fmt.Appendf(text, "Requires-Dist: %s\n", dependency)
	}
	for _, classifier := range p.Classifiers {
		text = fmt.Appendf(text, "Classifier: %s\n", classifier)
	}
	readme, err := os.ReadFile(filepath.Join(root, p.Readme))
	return fmt.Appendf(text, "Description-Content-Type: text/markdown\n\n%s", readme), err
}

// pythonVersion spells a version as Python does: v1.2.0-rc.1 as 1.2.0rc1. Any other suffix makes a development
// version, which like it comes before the release: v1.2.0-ci is 1.2.0.dev0+ci.
func pythonVersion(version string) string {
	release, suffix, found := strings.Cut(strings.TrimPrefix(version, "v"), "-")
	if !found {
		return release
	}
	if stage := regexp.MustCompile(`^(alpha|beta|rc)\.?(\d+)$`).FindStringSubmatch(suffix); stage != nil {
		return release + map[string]string{"alpha": "a", "beta": "b", "rc": "rc"}[stage[1]] + stage[2]
	}
	words := regexp.MustCompile(`[a-z\d]+`).FindAllString(strings.ToLower(suffix), -1)
	return release + ".dev0+" + strings.Join(words, ".")
}

// module returns the files of the Python module.
func module() (files []file, err error) {
	folder := filepath.Join(root, "python", "hinge")
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".py" && entry.Name() != "py.typed" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, file{"hinge/" + entry.Name(), 0o644, data})
	}
	return files, nil
}

// record returns the list of a wheel's files and their hashes.
func record(name string, files []file) file {
	var text []byte
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		text = fmt.Appendf(text, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	return file{name, 0o644, fmt.Appendf(text, "%s,,\n", name)}
}
