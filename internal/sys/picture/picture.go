// Package picture reads an image that is to be shown to a model.
package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
)

// MaxSize is the most bytes of one image. The strictest vendor takes no more.
const MaxSize = 5_000_000

// A Picture is an image in a format that the models take.
type Picture struct {
	Data                 []byte
	MediaType, Extension string
}

// Read goes by a file's content, not its name. A vendor's server would refuse a broken image only after a round has begun.
func Read(path string) (Picture, error) {
	switch info, err := os.Stat(path); {
	case os.IsNotExist(err):
		return Picture{}, fmt.Errorf("there is no image %s; check its path", path)
	case err != nil:
		return Picture{}, fmt.Errorf("cannot read the image: %w", err)
	case !info.Mode().IsRegular():
		return Picture{}, fmt.Errorf("%s is not a file; name an image file", path)
	case info.Size() > MaxSize:
		return Picture{}, fmt.Errorf("%s is %.1f MB, and an image may be %d MB; crop it, or save it as a JPEG", path, float64(info.Size())/1e6, MaxSize/1_000_000)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Picture{}, fmt.Errorf("cannot read the image: %w", err)
	}
	p, whole := recognise(data)
	switch {
	case p.MediaType == "":
		return Picture{}, fmt.Errorf("%s is not a PNG, JPEG, GIF or WebP image; convert it, or put text in the brief", path)
	case !whole:
		return Picture{}, fmt.Errorf("%s is cut short; save the image again", path)
	}
	return p, nil
}

func recognise(data []byte) (p Picture, whole bool) {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	holds := func(mark string) bool { return bytes.Contains(data, []byte(mark)) }
	switch {
	case starts("\x89PNG\r\n\x1a\n"):
		return Picture{data, "image/png", ".png"}, holds("IEND")
	case starts("\xff\xd8\xff"):
		return Picture{data, "image/jpeg", ".jpg"}, holds("\xff\xd9")
	case starts("GIF87a"), starts("GIF89a"):
		return Picture{data, "image/gif", ".gif"}, holds("\x00;")
	case starts("RIFF") && len(data) >= 12 && string(data[8:12]) == "WEBP":
		return Picture{data, "image/webp", ".webp"}, int(binary.LittleEndian.Uint32(data[4:])) <= len(data)-8
	default:
		return Picture{}, false
	}
}
