package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/picture"
)

const (
	// Every dispatch of a task carries all of its images, and a vendor bounds the size of a request.
	mostImages       = 8
	mostImageBytes   = 14_000_000
	longestImageName = 40
)

// An Image is a screenshot on its way into a task's folder.
type Image struct {
	path string
	data []byte
}

func (s *Store) imageDir(key string) string { return filepath.Join(s.TaskDir(key), "images") }

// Images returns the paths of the screenshots that are kept with a task.
func (s *Store) Images(key string) []string {
	entries, _ := os.ReadDir(s.imageDir(key)) // most tasks have none
	var paths []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(s.imageDir(key), entry.Name()))
		}
	}
	return paths
}

// NewImages checks the files at paths, and those that the task has. It returns the ones that it lacks, and writes nothing.
func (s *Store) NewImages(key string, paths []string) ([]Image, error) {
	kept := s.Images(key)
	var all []Image
	size := 0
	for i, path := range slices.Concat(kept, paths) {
		read, err := picture.Read(path)
		if err != nil {
			return nil, err
		}
		if i >= len(kept) {
			if slices.ContainsFunc(all, func(other Image) bool { return bytes.Equal(other.data, read.Data) }) {
				continue
			}
			path = freeImagePath(filepath.Join(s.imageDir(key), plainName(path)), read.Extension, all)
		}
		all, size = append(all, Image{path, read.Data}), size+len(read.Data)
		if len(all) > mostImages || size > mostImageBytes {
			return nil, fmt.Errorf("a task takes %d images, of %d MB in all; attach fewer, or delete some from %s",
				mostImages, mostImageBytes/1_000_000, s.Rel(s.imageDir(key)))
		}
	}
	return all[len(kept):], nil
}

// plainName is a file's name without its extension, and without what would need quoting.
func plainName(path string) string {
	words := strings.FieldsFunc(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		return "image"
	}
	name := []rune(strings.Join(words, "-"))
	return string(name[:min(len(name), longestImageName)])
}

func freeImagePath(stem, extension string, taken []Image) string {
	path := stem + extension
	for n := 2; slices.ContainsFunc(taken, func(other Image) bool { return strings.EqualFold(other.path, path) }); n++ {
		path = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	return path
}

// SaveImages keeps what [Store.NewImages] returned.
func (s *Store) SaveImages(images []Image) error {
	for _, image := range images {
		if err := disk.WriteSynced(image.path, image.data); err != nil {
			return err
		}
	}
	return nil
}
