package field

import (
	"strings"
	"testing"
)

func TestAnEditComesBack(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for editor, want := range map[string]string{`printf ' two\r\n셋\n' >>`: "one two\n셋", "false": "one"} {
		t.Setenv("VISUAL", editor)
		area := NewArea("one")
		edit, err := area.Edit()
		if err != nil {
			t.Fatal(err)
		}
		err = edit.Finish(edit.Command.Run())
		if area.Value() != want || (err != nil) != (editor == "false") {
			t.Errorf("after %q the text is %q and the error %v, want %q", editor, area.Value(), err, want)
		}
	}
}

func TestTooManyLinesAreRefusedWhole(t *testing.T) {
	area, long := NewArea("kept"), strings.Repeat("line\n", mostLines)
	if area.Insert(long) == nil || area.Set(long) == nil || area.Value() != "kept" {
		t.Errorf("the field now has %d bytes", len(area.Value()))
	}
}

func TestAnAreaThatGrowsShowsItsStart(t *testing.T) {
	area := NewArea("")
	area.Draw("", 20, 1)
	if err := area.Insert("one\ntwo\n셋"); err != nil {
		t.Fatal(err)
	}
	rows, cursor := area.Draw("", 20, 3)
	if strings.TrimSpace(rows[0]) != "one" || cursor.X != 2 || cursor.Y != 2 {
		t.Errorf("rows %q, cursor %v", rows, cursor)
	}
}

func TestALineScrollsToItsCursor(t *testing.T) {
	line := NewLine()
	line.Set("abc한글")
	if shown, column := line.Draw("", 6); shown != "c한글" || column != 5 {
		t.Errorf("shows %q with the cursor in column %d", shown, column)
	}
}
