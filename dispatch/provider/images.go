package provider

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"

	"okstra/internal/sys/picture"
)

// An image is one of a brief's screenshots. Its path is of a copy with a plain name, outside any ignored folder.
type image struct {
	picture.Picture
	path string
}

func (i image) base64() string { return base64.StdEncoding.EncodeToString(i.Data) }

func (r Request) imageDir() string { return filepath.Join(r.Scratch, "images") }

func (r Request) readImages() ([]image, error) {
	var images []image
	for i, path := range r.Images {
		read, err := picture.Read(path)
		if err != nil {
			return nil, err
		}
		if err := os.MkdirAll(r.imageDir(), 0o700); err != nil {
			return nil, err
		}
		copied := filepath.Join(r.imageDir(), fmt.Sprint(i+1, read.Extension))
		if err := os.WriteFile(copied, read.Data, 0o600); err != nil {
			return nil, err
		}
		images = append(images, image{read, copied})
	}
	return images, nil
}
