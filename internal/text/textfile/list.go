package textfile

import (
	"io"

	"gopkg.in/yaml.v3"
)

// List reads a YAML list that a person keeps. Form says what is wanted of an item that is not whole.
func List[T any](r io.Reader, name string, limit int, form string, whole func(T) bool) ([]T, error) {
	content, err := Read(r, name, limit)
	if err != nil {
		return nil, err
	}
	list, err := YAML(content, name)
	if err != nil || list == nil {
		return nil, err
	}
	if list.Kind != yaml.SequenceNode {
		return nil, Errorf(name, list.Line, "%s", form)
	}
	items := make([]T, len(list.Content))
	for i, item := range list.Content {
		if item.Decode(&items[i]) != nil || !whole(items[i]) {
			return nil, Errorf(name, item.Line, "%s", form)
		}
	}
	return items, nil
}
