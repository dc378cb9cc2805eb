package panes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestGridHoldsEveryPaneAtItsLeastSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		least := rapid.SampledFrom([]size{leastBeside, leastInWindow}).Draw(t, "least")
		area := size{rapid.IntRange(least.width, 400).Draw(t, "width"), rapid.IntRange(least.height, 120).Draw(t, "height")}
		n := rapid.IntRange(1, area.capacity(least)).Draw(t, "panes")

		columns := area.grid(n, least)
		if width := slices.Min(shares(area.width-len(columns)+1, len(columns))); width < least.width {
			t.Errorf("a column is %d wide", width)
		}
		for _, rows := range columns {
			if height := slices.Min(shares(area.height-rows+1, rows)); height < least.height {
				t.Errorf("a row is %d high", height)
			}
			n -= rows
		}
		if n != 0 {
			t.Errorf("%d panes have no place in %v", n, columns)
		}
	})
}

func TestWidthBeside(t *testing.T) {
	for _, tt := range []struct {
		layout  Layout
		console size
		want    int
	}{
		{LayoutAuto, size{130, 48}, 0},
		{LayoutAuto, size{131, 48}, 30},
		{LayoutAuto, size{160, 48}, 59},
		{LayoutAuto, size{300, 48}, 120},
		{LayoutAuto, size{300, 4}, 0},
		{LayoutSplit, size{80, 24}, 32},
		{LayoutSplit, size{60, 24}, 0},
		{LayoutWindow, size{300, 48}, 0},
	} {
		if got := widthBeside(tt.layout, tt.console); got != tt.want {
			t.Errorf("widthBeside(%s, %v) = %d, want %d", tt.layout, tt.console, got, tt.want)
		}
	}
}
