package list

import (
	"slices"
	"strconv"
	"testing"
)

func even(n int) bool { return n%2 == 0 }

func TestMapKeepsTheOrderAndIsNeverNil(t *testing.T) {
	if got := Map([]int{2, 1}, strconv.Itoa); !slices.Equal(got, []string{"2", "1"}) {
		t.Errorf("got %q", got)
	}
	if Map(nil, strconv.Itoa) == nil {
		t.Error("no items gave nil, which JSON writes as null")
	}
}

func TestWhereLeavesItsItemsAlone(t *testing.T) {
	items := []int{1, 2, 3, 4}
	if got := Where(items, even); !slices.Equal(got, []int{2, 4}) || !slices.Equal(items, []int{1, 2, 3, 4}) {
		t.Errorf("got %v, and left %v", got, items)
	}
}

func TestFindReturnsTheFirstMatch(t *testing.T) {
	if got, ok := Find([]int{1, 2, 4}, even); got != 2 || !ok {
		t.Errorf("got %d, %t", got, ok)
	}
	if got, ok := Find([]int{1}, even); got != 0 || ok {
		t.Errorf("with no match, got %d, %t", got, ok)
	}
}

func TestAddTakesEachItemOnce(t *testing.T) {
	if got := Add([]int{2, 1}, 1, 3, 3); !slices.Equal(got, []int{2, 1, 3}) {
		t.Errorf("got %v", got)
	}
}
