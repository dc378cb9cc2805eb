package provider

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/picture"
)

const literalNote = "The message follows.\n\n"

// A mention is what a CLI takes for the name of a file to attach.
type mention struct {
	// pattern has two groups. A backslash between them keeps the CLI from attaching.
	pattern func() *regexp.Regexp
	// escaped is how the at sign then reads.
	escaped string
}

func (m mention) note() string {
	return "Below, `" + m.escaped + "` stands for a plain at sign: the backslash is no part of the text.\n\n"
}

// literal keeps a CLI from running a prompt as a /command, or attaching the @files in it.
func literal(prompt string, m mention) string {
	if strings.Contains(prompt, "@") {
		if escaped := m.pattern().ReplaceAllString(prompt, `${1}\${2}`); escaped != prompt {
			return m.note() + escaped
		}
	}
	if start := strings.TrimLeft(prompt, " \t\r\n\ufeff"); strings.HasPrefix(start, "/") || strings.HasPrefix(start, "!") {
		return literalNote + prompt
	}
	return prompt
}

// pointAt returns a prompt for a CLI that cannot be handed the real one.
func (r Request) pointAt(prompt string) (string, error) {
	path, err := r.scratchFile("prompt.md", []byte(prompt))
	return "Your instructions are in the file " + path + "\n" +
		"Read all of it first, in several parts if it is long. Then do what it says, and answer as it asks.", err
}

// withInlineSchema appends --json-schema, less the $schema key, whose draft the CLIs refuse.
func withInlineSchema(args []string, path string) ([]string, error) {
	if path == "" {
		return args, nil
	}
	schema, err := disk.ReadJSON[map[string]json.RawMessage](path)
	if err != nil {
		return nil, fmt.Errorf("read the answer's schema: %w", err)
	}
	delete(schema, "$schema")
	inline, err := json.Marshal(schema)
	return append(args, "--json-schema", string(inline)), err
}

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
