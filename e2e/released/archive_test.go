package released

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/testkit/gittest"
)

// archive has the rest of the release's folder, beside the tasks' records: its repositories, trees and state as they were on disk.
const archive = "folder.tar.gz"

// unpacked returns the fixture where the release left it. Tests take turns at that folder, across processes too.
func (rel release) unpacked(t *testing.T) *project {
	t.Helper()
	p := rel.projectIn(t, rel.claimOriginalFolder(t))
	p.restoreTasks()
	unzipped, err := gzip.NewReader(strings.NewReader(gittest.At(t, rel.path()).Read(archive)))
	must(t, err)
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return p
		}
		must(t, err)
		path := filepath.Join(p.folder.Dir, header.Name)
		if header.Typeflag == tar.TypeDir {
			must(t, os.MkdirAll(path, 0o755))
			continue
		}
		data, err := io.ReadAll(files)
		must(t, errors.Join(err, os.WriteFile(path, data, header.FileInfo().Mode())))
	}
}

func (p *project) pack() {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipped)
	must(p.t, fs.WalkDir(os.DirFS(p.folder.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || p.leavesOut(path) {
			return err
		}
		info, err := entry.Info()
		must(p.t, err)
		header := tar.Header{Typeflag: tar.TypeDir, Name: path, Mode: int64(info.Mode().Perm())}
		if entry.IsDir() {
			return files.WriteHeader(&header)
		}
		header.Typeflag, header.Size = tar.TypeReg, info.Size()
		must(p.t, files.WriteHeader(&header))
		_, err = io.WriteString(files, p.folder.Read(path))
		return err
	}))
	must(p.t, errors.Join(files.Close(), zipped.Close(), os.WriteFile(p.release.path(archive), packed.Bytes(), 0o644)))
}

// leavesOut reports whether a file is kept as text, names a process, or is of no use to a run that goes on.
func (p *project) leavesOut(path string) bool {
	inTasks, ok := strings.CutPrefix(path, "project/.okstra/tasks/")
	if !ok {
		return strings.HasSuffix(path, ".sample") || strings.Contains(path, "/records/")
	}
	if isRecord(path) || filepath.Base(path) == "launcher.json" {
		return true
	}
	const runDepth = 5 // group/id/runs/type/number
	names := strings.Split(inTasks, "/")
	return len(names) > runDepth && storedRun{p.release, filepath.Join(names[:runDepth]...)}.finished() &&
		slices.Contains([]string{"contracts", "prompts", "workers", "report.md", "report.html", "report.sums"}, names[runDepth])
}
