package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text/textfile"
)

// SaveTeardown sets teardown in the operator's own config, and leaves the rest of the file as it is.
func SaveTeardown(choice string) error {
	d, err := readDocument(filepath.Join(disk.ConfigHome(), "config.yaml"))
	if err != nil {
		return err
	}
	want := d.config
	want.Teardown = choice
	switch _, value := d.lookUp("teardown"); {
	case value != nil:
		at := d.offset(value)
		old := strings.TrimLeft(d.text[at:], `"'`)
		quotes := len(d.text) - at - len(old)
		d.text = strings.TrimRight(d.text[:at], " ") + " " + choice + old[min(len(value.Value)+quotes, len(old)):]
	default:
		if _, root := d.lookUp(); isFlow(root) {
			d.insert(d.offset(root)+1, `"teardown": `+strconv.Quote(choice)+commaIf(root))
		} else {
			d.text = strings.TrimPrefix(strings.TrimSuffix(d.text, "\n")+"\n", "\n") + "teardown: " + choice + "\n"
		}
	}
	if read, err := parse(d.text, d.path); err != nil || !reflect.DeepEqual(read, want) {
		return textfile.Errorf(d.path, 0, "is laid out so that okstra cannot change it safely; set `teardown: %s` yourself", choice)
	}
	data, err := textfile.EncodeLike(d.original, d.text)
	if err != nil {
		return fmt.Errorf("write %s: %w", d.path, err)
	}
	path, err := filepath.EvalSymlinks(d.path) // the file may be a link into the operator's dotfiles
	if err != nil {
		return disk.WriteSynced(d.path, data)
	}
	info, err := os.Stat(path)
	if err == nil {
		err = disk.WriteSynced(path, data)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}
