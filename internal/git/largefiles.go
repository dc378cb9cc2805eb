package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// A tree has an LFS store of its own, which a worker's git fills. okstra's git uses the operator's, which only okstra writes.

// largestPointer is LFS's own limit.
const largestPointer = 1024

var pointer = text.Pattern(`(?m)^oid sha256:(([0-9a-f]{2})([0-9a-f]{2})[0-9a-f]{60})\r?$`)

// LargeFiles returns the folder of r's LFS store.
func (r Repo) LargeFiles(ctx context.Context) string {
	settings, _ := r.Settings(ctx) // without them, it is where it is by default
	return disk.From(DirsOf(r.Dir).Common, cmp.Or(settings.Get("lfs.storage"), "lfs"))
}

// Uploads is [Repo.Blobs] for what a push would send: an LFS pointer comes after the file that it points to.
func (r Repo) Uploads(ctx context.Context, ids []string, read func(id string, size int64, content io.Reader) error) error {
	return r.Blobs(ctx, ids, func(id string, size int64, blob io.Reader) error {
		return r.readLarge(ctx, size, blob, func(size int64, content io.Reader) error { return read(id, size, content) })
	})
}

func (r Repo) readLarge(ctx context.Context, size int64, blob io.Reader, read func(size int64, content io.Reader) error) error {
	if size >= largestPointer {
		return read(size, blob)
	}
	small, err := io.ReadAll(blob)
	if err != nil {
		return err
	}
	// The pointer is read too, since anything can be made to look like one.
	content := io.Reader(bytes.NewReader(small))
	if id := pointer().FindStringSubmatch(string(small)); id != nil {
		if file, missing := os.Open(filepath.Join(r.LargeFiles(ctx), "objects", id[2], id[3], id[1])); missing == nil {
			defer file.Close()
			info, err := file.Stat()
			if err != nil {
				return err
			}
			size, content = info.Size()+1+size, io.MultiReader(file, strings.NewReader("\n"), content)
		}
	}
	return read(size, content)
}

// storePath is a config file beside the seal, which names the operator's store.
func storePath(tree string) string { return sealPath(tree) + "-lfs" }

// operatorsStore holds for the tree alone. As a plain setting it would hold too for a remote that is a folder.
func (p *place) operatorsStore() Setting {
	gitDir := strings.NewReplacer(`\`, `\\`, `[`, `\[`, `*`, `\*`, `?`, `\?`).Replace(p.Own)
	return Setting{Name: "includeIf.gitdir:" + gitDir + ".path", Value: storePath(p.tree)}
}

// HandOverLargeFiles copies to the operator's LFS store what the store of the tree r has gained.
func (r Repo) HandOverLargeFiles() error {
	p, err := contained(r.Dir)
	if p == nil {
		return err
	}
	return p.handOverLargeFiles()
}

func (p *place) handOverLargeFiles() error {
	if !p.isTreesOwn() || p.seal.LargeFiles == "" {
		return nil
	}
	files, _ := fs.Glob(os.DirFS(p.Common), "lfs/objects/??/??/*") // the pattern is valid
	for _, name := range files {
		file, id := filepath.Join(p.Common, name), filepath.Base(name)
		ours, err := os.Lstat(file)
		if err != nil || !ours.Mode().IsRegular() || len(id) != 2*sha256.Size {
			continue
		}
		place := filepath.Join(p.seal.LargeFiles, "objects", id[:2], id[2:4], id)
		if theirs, missing := os.Stat(place); missing != nil {
			err = copyIfItHashesTo(id, file, place, filepath.Join(p.seal.LargeFiles, "tmp"))
		} else if os.SameFile(ours, theirs) { // LFS links what it borrows, where it can
			err = os.Remove(file)
		}
		if err != nil {
			return fmt.Errorf("keep the LFS object %.12s of %s: %w", id, p.tree, err)
		}
	}
	return nil
}

func copyIfItHashesTo(id, from, to, tempDir string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(tempDir, 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(tempDir, "okstra-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(temp, hash), source)
	if err = errors.Join(err, temp.Chmod(0o644), temp.Close()); err != nil || hex.EncodeToString(hash.Sum(nil)) != id {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(temp.Name(), to)
}
