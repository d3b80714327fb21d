// Package output writes files so that a failure leaves nothing half-written.
package output

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/natefinch/atomic"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/syspath"
)

// Vet refuses paths that cannot or must not be written: a source, a folder, a read-only file,
// a file in no folder, and one that is named twice.
func Vet(paths, sources []string) error {
	for i, path := range paths {
		same := func(other string) bool { return syspath.Same(path, other) }
		if slices.ContainsFunc(paths[:i], same) {
			return fault.Inputf("%s is named twice as an output", path)
		}
		info, err := os.Stat(path)
		switch {
		case err != nil:
			if err := vetNew(path, err); err != nil {
				return err
			}
		case info.IsDir():
			return fault.Inputf("%s is a folder; name a file", path)
		case slices.ContainsFunc(sources, same):
			return fault.Inputf("%s is a source of this command, and hinge never writes over one; choose another name", path)
		case info.Mode().Perm()&0o222 == 0: // renaming over it would succeed
			return fault.Inputf("%s is read-only; choose another name, or remove it", path)
		}
	}
	return nil
}

// vetNew is Vet for a path at which no file was found, for the given cause.
func vetNew(path string, cause error) error {
	folder := syspath.Dir(syspath.Target(path))
	info, err := os.Stat(folder)
	switch {
	case err != nil || !info.IsDir():
		return fault.Inputf("%s: there is no folder %s to write into (%w)", path, folder, fs.ErrNotExist)
	case !errors.Is(cause, fs.ErrNotExist): // such as a loop of links
		return fault.Inputf("%s: cannot write: %w", path, errors.Unwrap(cause))
	}
	return nil
}

// draft is a file being written beside its target. A target that is not a regular file, such as a pipe, is written directly.
type draft struct {
	*os.File
	target string
}

func newDraft(path string) (*draft, error) {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &draft{File: file}, err
	}
	path = syspath.Target(path)
	file, err := os.OpenFile(syspath.Beside(path, ".hinge-"+rand.Text()[:12]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && old != nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	return &draft{file, path}, err
}

func (d *draft) discard() {
	_ = d.Close() // it may be closed already
	if d.target != "" {
		_ = os.Remove(d.Name()) // or renamed
	}
}

// Write calls write for each path in turn, and replaces the files only once all are complete.
func Write(ctx context.Context, paths, sources []string, write func(i int, w io.WriteSeeker) error) error {
	if err := Vet(paths, sources); err != nil {
		return err
	}
	drafts := make([]*draft, len(paths))
	var replacing sync.Mutex // once one file is replaced, a cancellation waits for the others
	for i, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		d, err := newDraft(path)
		if err != nil {
			return failure(ctx, path, err)
		}
		defer d.discard()
		defer context.AfterFunc(ctx, func() { // write may not return before the process exits
			replacing.Lock()
			defer replacing.Unlock()
			d.discard()
		})()
		if drafts[i], err = d, write(i, d); err == nil && d.target != "" {
			err = d.Sync()
		}
		if err == nil {
			err = d.Close()
		}
		if err != nil {
			return failure(ctx, path, err)
		}
	}
	replacing.Lock()
	defer replacing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, d := range drafts {
		if d.target == "" {
			continue
		}
		if err := atomic.ReplaceFile(d.Name(), d.target); err != nil {
			return failure(ctx, paths[i], err)
		}
	}
	return nil
}

func failure(ctx context.Context, path string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Op != "read" {
		return fault.Inputf("%s: cannot write: %w", path, e.Err)
	}
	return err
}
