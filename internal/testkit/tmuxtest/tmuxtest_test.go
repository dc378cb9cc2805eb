package tmuxtest

import "testing"

func TestPlaysAUser(t *testing.T) {
	server := New(t, Options{Width: 90, Height: 20, Env: []string{"GREETING=안녕"}})
	console := server.Start("sh", "-c", `echo "$GREETING $(stty size)"; read a; read b; echo "got $a $b"; exit 3;`)
	console.WaitFor("안녕 20 90")
	console.Type("-typed;")
	console.Keys("Enter")
	console.Paste("pasted\n")
	console.WaitFor("got -typed; pasted")
	if code := console.WaitExit(); code != 3 {
		t.Errorf("exit code = %d, want 3", code)
	}
	console.Resize(50, 10)
	if width, height := console.Size(); width != 50 || height != 10 {
		t.Errorf("size = %dx%d, want 50x10", width, height)
	}
}

func TestWorldNoticesChanges(t *testing.T) {
	server := New(t, Options{})
	server.Console.Split("-h")
	for _, change := range [][]string{
		{"set-option", "-p", "-t", "%1", "@x", "y"},
		{"set-option", "-w", "pane-border-status", "top"},
		{"select-pane", "-t", "%1"},
		{"resize-pane", "-t", "%0", "-x", "30"},
		{"resize-pane", "-Z"},
	} {
		before := server.World()
		server.Tmux(change...)
		if server.World() == before {
			t.Errorf("World missed %q", change)
		}
	}
}
