package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
)

// KeepsJSON fails the test, and lets it go on, unless shown has every key and value of stored.
func KeepsJSON(t testing.TB, what, shown, stored string) {
	t.Helper()
	var is, was any
	if err := errors.Join(json.Unmarshal([]byte(shown), &is), json.Unmarshal([]byte(stored), &was)); err != nil {
		t.Errorf("%s: %v", what, err)
		return
	}
	for _, loss := range losses("", was, is) {
		t.Errorf("%s: %s", what, loss)
	}
}

// losses lists what stored has and shown has not. Keys that only shown has are no loss.
func losses(path string, stored, shown any) (lost []string) {
	switch stored := stored.(type) {
	case map[string]any:
		object, _ := shown.(map[string]any)
		for key, value := range stored {
			if inner, ok := object[key]; ok {
				lost = append(lost, losses(path+"."+key, value, inner)...)
			} else {
				lost = append(lost, path+"."+key+" is gone")
			}
		}
	case []any:
		list, ok := shown.([]any)
		if !ok || len(list) != len(stored) {
			return []string{fmt.Sprintf("%s had %d items, and is %.200v", path, len(stored), shown)}
		}
		for i := range stored {
			lost = append(lost, losses(fmt.Sprintf("%s[%d]", path, i), stored[i], list[i])...)
		}
	default:
		if stored != shown {
			return []string{fmt.Sprintf("%s was %#v, and is %#v", path, stored, shown)}
		}
	}
	return lost
}
