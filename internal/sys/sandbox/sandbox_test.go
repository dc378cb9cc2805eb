package sandbox

import (
	"testing"
)

func TestEachKindOfThisSystemPassesItsProbe(t *testing.T) {
	for _, k := range kinds {
		if err := k.Probe(); err != nil {
			t.Errorf("%s: %v", k, err)
		}
	}
}
