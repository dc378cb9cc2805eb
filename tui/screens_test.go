package tui

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/reporttest"
	"okstra/schemas"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

const sampleDiff = `diff --git a/cart/total.go b/cart/total.go
--- a/cart/total.go
+++ b/cart/total.go
@@ -1,2 +1,3 @@
 func mean(items []Item) int {
+	// %s빈 장바구니
 	return sum / len(items)
diff --git a/README b/README
--- a/README
+++ b/README
@@ -1 +1 @@
-old
+new
`

func pressing(start func(*fixture) *lead, names ...string) func(*fixture) *driver {
	return func(p *fixture) *driver {
		d := p.open(start(p))
		for _, name := range names {
			d.pause()
			d.hit(name)
		}
		return d
	}
}

func asking(change func(*fixture, *schemas.Clarification)) func(*fixture) *lead {
	return func(p *fixture) *lead {
		q := p.question(schemas.FormFree)
		change(p, &q)
		return p.busy().voted().ask(q)
	}
}

func voted(p *fixture) *lead     { return p.busy().voted() }
func nothing(*fixture) *lead     { return nil }
func asked(p *fixture) *lead     { return voted(p).ask(p.question(schemas.FormFree)) }
func concluded(p *fixture) *lead { return voted(p).conclude(nil).finish() }

func held(p *fixture) *lead {
	q := p.question(schemas.FormFree).Offering(schemas.Choice{ID: schemas.MendID, Label: "no: it has to be mended"})
	q.Scope, q.Blocks, q.Recommended, q.Why = schemas.ScopeReport, schemas.BlocksNothing, q.Options[0], ""
	return voted(p).ask(q)
}

// checking has commands run beside the workers, and one wait for its turn.
func checking(p *fixture) *lead {
	l := p.busy()
	for i, command := range []string{"npm test", "npm run lint"} {
		name := fmt.Sprint("command-", i)
		l.record(run.DispatchStarted{Name: name, Batch: name, Worker: run.LeadID, Step: schemas.StepCommand, Command: p.say(command)})
	}
	p.must(disk.WriteJSON(l.Dir.Pulse("command-0"), run.Pulse{Passed: 412, Failed: 2}))
	p.must(disk.WriteJSON(l.Dir.Pulse(run.LeadID), run.Pulse{Waiting: p.say("npm run build")}))
	l.logs += 2
	return l
}

func severalTasks(p *fixture) *lead {
	concluded(p)
	p.analysing("shop/결제-오류", "requirements-discovery", "claude").ask(p.question(schemas.FormFree))
	p.analysing("shop/slow-search", "implementation-option-selection", "claude")
	p.must(p.analysing("docs/api", "project-analysis", "claude").Close())
	return nil
}

// scenes has every screen and modal.
var scenes = map[string]func(*fixture) *driver{
	"run":    pressing((*fixture).busy),
	"run-8":  pressing(func(p *fixture) *lead { return p.crowded(8) }),
	"run-16": pressing(func(p *fixture) *lead { return p.crowded(16) }),
	"feed": func(p *fixture) *driver {
		state := p.busy().state
		d := p.drive(Options{Feed: func(yield func(run.State, error) bool) { yield(state, nil) }})
		d.see(d.env.T("%s failed.", "gemini"))
		return d
	},
	"commands":       pressing(checking),
	"stop-which":     pressing(checking, "x"),
	"run-voting":     pressing(voted),
	"progress-lines": pressing((*fixture).busy, "l"),
	"copy":           pressing(concluded, "c"),
	"zoom":           pressing((*fixture).busy, "enter"),
	"steered":        pressing((*fixture).steered),
	"note":           pressing((*fixture).busy, "n", "한", "글", "a"),
	"help":           pressing((*fixture).busy, "?"),
	"votes":          pressing(voted, "v"),
	"finding":        pressing(voted, "v", "enter"),
	"question":       pressing(asked),
	"objection":      pressing(asked, "tab", "tab"),
	"many":           pressing(asking(func(_ *fixture, q *schemas.Clarification) { q.Form = schemas.FormMany }), "1"),
	"text": pressing(asking(func(p *fixture, q *schemas.Clarification) {
		q.Form, q.Scope, q.Prefill = schemas.FormText, schemas.ScopeRun, p.say("fix: refuse an empty cart\n\n빈 장바구니를 막습니다.")
	})),
	"held": pressing(held),
	"direction": pressing(asking(func(p *fixture, q *schemas.Clarification) {
		q.Form, q.Compare = schemas.FormOne, &schemas.Table{Head: []string{"", "1", "2", "3"}, Rows: [][]string{{p.say("Risk"), p.say("low"), p.say("none"), p.say("high")}}}
	})),
	"teardown": pressing(func(p *fixture) *lead {
		return voted(p).conclude(nil).record(run.TeardownAsked{Workers: []string{"codex", p.say("claude"), "codex"}}).finish()
	}),
	"report": pressing(func(p *fixture) *lead {
		return voted(p).conclude(nil).record(run.TeardownChosen{Choice: run.TeardownKeep}).finish()
	}),
	"follow-ups": pressing(func(p *fixture) *lead { return voted(p).conclude(p.followUps).finish() }, "u"),
	"plan":       pressing((*fixture).planned),
	"approve":    pressing((*fixture).planned, "a"),
	"revise":     pressing((*fixture).planned, "r"),
	"reject":     pressing((*fixture).planned, "x"),
	"plan-votes": pressing((*fixture).planned, "4"),
	"plan-held": pressing(func(p *fixture) *lead {
		return asked(p).conclude(p.plan).finish()
	}, "esc", "p", "a"),
	"picked": pressing(func(p *fixture) *lead {
		q := p.question(schemas.FormOne)
		cells := func(results ...matrix.Result) (cells []matrix.Cell) {
			for _, result := range results {
				cells = append(cells, matrix.Cell{Result: result})
			}
			return cells
		}
		q.Key, q.Form, q.Scope, q.Prefill = matrix.QuestionKey+"1", schemas.FormOne, schemas.ScopeRun, p.say("fix: refuse an empty cart")
		q.Detail, q.Compare = fmt.Sprintf(sampleDiff, p.taint), matrix.Matrix{
			{Candidate: "A", Worker: "claude", Gate: matrix.Passed, Cells: cells(matrix.Passed, matrix.Void)},
			{Candidate: "B", Worker: "codex", Gate: matrix.Failed, Cells: cells(matrix.NotBuilt, matrix.Pending)},
		}.Table()
		return voted(p).interim(schemas.Conclusion{Unheld: []schemas.Lines{{File: "cart/total.go", First: 2, Last: 2}}}).ask(q)
	}),
	"mend": func(p *fixture) *driver {
		d := p.open(p.analysing("shop/review", "review", "claude", "codex").voted().conclude(nil).finish())
		d.until("the task types", func() bool { return d.env.Profiles != nil })
		d.env.Profiles = []run.Profile{{Name: "fix"}}
		d.hit("m")
		return d
	},
	"home-empty": pressing(nothing),
	"home":       pressing(severalTasks),
	"home-queue": queued,
	"search":     pressing(severalTasks, "/", "결", "제"),
	"task":       pressing(severalTasks, "h"),
	"inbox":      pressing(severalTasks, "i"),
	"form":       fillForm,
	"types": func(p *fixture) *driver {
		d := fillForm(p)
		d.hit("tab")
		return d
	},
	"summary": func(p *fixture) *driver {
		d := fillForm(p)
		d.hit("enter")
		d.see(d.env.T("Start this run?"))
		return d
	},
	"diff": func(p *fixture) *driver {
		l := voted(p).conclude(func(c *schemas.Conclusion) { c.Diff = "stage.diff" }).finish()
		p.must(os.WriteFile(l.Dir.Path("stage.diff"), fmt.Appendf(nil, sampleDiff, p.taint), 0o600))
		d := p.open(l)
		d.hit("d")
		d.see(d.env.T("%d files", 2))
		return d
	},
	"ask": func(p *fixture) *driver {
		l := concluded(p)
		d := p.open(l)
		d.hit("a")
		d.until("the replies", func() bool { return len(d.env.Asks) > 0 })
		d.env.Asks[d.shown.Ref.TaskID()] = view.Asks{Replies: []ask.Reply{p.reply(l.Ref)}}
		return d
	},
	"waive":  pressing(concluded, "v", "w"),
	"rename": pressing(severalTasks, "r"),
	"delete": func(p *fixture) *driver {
		p.host.losses = []string{
			say.F("the brief and %s, with all reports and logs, in %s", "1 run", ".okstra/tasks/shop/login-500"),
			say.F("%s, with %s neither merged nor pushed", say.F("the branch %s%s", p.say("okstra/shop/login-500/stage-1"), ""), say.F("%d commits", 2)),
		}
		d := pressing(severalTasks, "x")(p)
		d.meet(d.env.T("This is removed for good:"))
		return d
	},
	"found": func(p *fixture) *driver {
		d := pressing(severalTasks, "/")(p)
		d.write("session clock")
		d.see("F-002")
		return d
	},
	"projects": func(p *fixture) *driver {
		other := newFixture(p.t)
		other.taint, other.noEnglish = p.taint, p.noEnglish
		concluded(p)
		other.planned()
		d := p.drive(Options{Store: p.store, Host: p.host, Others: once([]Project{{other.store, other.host}})})
		d.see(d.env.T("%d tasks", 2))
		return d
	},
	"quit": func(p *fixture) *driver {
		l := p.busy()
		d := p.open(l)
		d.hit("q")
		d.until("the question", d.askingToQuit)
		return d
	},
	"trust": func(p *fixture) *driver {
		p.host.refusals = []error{&config.Untrusted{Path: p.say(".okstra/config.yaml"), Commands: []string{p.say("qa.test: make test")}, Confined: true}}
		d := p.drive(Options{Store: p.store, Host: p.host, Start: &run.Request{Type: "error-analysis"}, Banner: p.say("Demo: scripted workers")})
		d.meet(d.env.T("Trust this project's commands?"))
		return d
	},
	"error": func(p *fixture) *driver {
		p.host.refusals = []error{errors.New(p.say("pane %1 has closed;\nzoom its tile to read its output"))}
		d := pressing((*fixture).busy, "f")(p)
		d.see(d.env.T("Not done"))
		return d
	},
}

func (p *fixture) followUps(c *schemas.Conclusion) {
	c.FollowUps = []schemas.FollowUp{{Task: "shop/add-test", Idea: schemas.Idea{Title: p.say("Test the empty cart"), Brief: p.say("No test covers it.")}}}
}

func fillForm(p *fixture) *driver {
	d := p.open(nil)
	d.hit("n")
	d.see("‹ codex ›")
	d.handle(tea.PasteMsg{Content: p.say("빈 장바구니에서 checkout returns 500")})
	return d
}

func eachScene(t *testing.T, taint string, check func(t *testing.T, name string, d *driver)) {
	eachSceneWith(t, func(p *fixture) { p.taint = taint }, check)
}

func eachSceneWith(t *testing.T, setUp func(*fixture), check func(t *testing.T, name string, d *driver)) {
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newFixture(t)
			setUp(p)
			d := scene(p)
			d.pause()
			check(t, name, d)
		})
	}
}

func TestScreensReadWithoutColour(t *testing.T) {
	eachScene(t, "", func(t *testing.T, name string, d *driver) {
		small := d.text()
		d.resize(160, 48)
		reporttest.Golden(t, name+".txt", small+strings.Repeat("═", 160)+"\n"+d.text())
	})
}

func (d *driver) checkFit() {
	d.t.Helper()
	rows := strings.Split(d.View().Content, "\n")
	if len(rows) > max(d.height, 1) {
		d.t.Fatalf("%dx%d has %d rows:\n%s", d.width, d.height, len(rows), d.text())
	}
	for _, row := range rows {
		if look.Width(row) > d.width {
			d.t.Fatalf("%dx%d has a row of %d cells:\n%s", d.width, d.height, look.Width(row), d.text())
		}
	}
}

func TestAnyKeysLeaveAScreenThatFits(t *testing.T) {
	names := strings.Fields("enter esc tab tab up down down left right pgup home end ctrl+j ctrl+s 1 2 9 한 ? / ! a b c d e f g h i k l n p r s t u v w x y z")
	eachScene(t, "", func(_ *testing.T, name string, d *driver) {
		random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0))
		for range 150 {
			if random.IntN(5) == 0 {
				d.resize(18+random.IntN(120), 4+random.IntN(random.IntN(30)+1))
			}
			d.hit(names[random.IntN(len(names))])
			d.until("the host", func() bool { return d.awaited == nil && d.starting == "" })
			d.pause()
			d.checkFit()
		}
	})
}

func TestEveryScreenFitsEverySize(t *testing.T) {
	eachScene(t, "", func(_ *testing.T, _ string, d *driver) {
		for _, d.Banner = range []string{"", "Demo: the workers are scripted"} {
			d.checkFitAt([]int{0, 19, 20, 21, 33, 59, 80, 125}, []int{0, 4, 5, 6, 9, 16, 19, 24})
		}
	})
}

func (d *driver) checkFitAt(widths, heights []int) {
	d.t.Helper()
	for _, width := range widths {
		for _, height := range heights {
			d.resize(width, height)
			d.checkFit()
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const blink = "\x1b[5m"
	styles := regexp.MustCompile("\x1b\\[[0-9;]*m")
	eachScene(t, blink+"\x1b]0;title\a\x1b[2J\u009b\x00\u202e", func(t *testing.T, _ string, d *driver) {
		for _, width := range []int{40, 160} {
			d.resize(width, width*3/10)
			screen := d.View().Content
			harmful := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Cf, r)) }
			if strings.Contains(screen, blink) || strings.ContainsFunc(styles.ReplaceAllString(screen, ""), harmful) {
				t.Fatalf("foreign control text is on screen: %q", screen)
			}
		}
	})
}

func TestTheCursorStandsAfterWideText(t *testing.T) {
	d := scenes["note"](newFixture(t))
	cursor := d.View().Cursor
	row := strings.Split(d.text(), "\n")[cursor.Y]
	before, _, found := strings.Cut(row, "한글a")
	if want := look.Width(before + "한글a"); !found || cursor.X != want {
		t.Errorf("the cursor is in column %d of %q, want %d", cursor.X, row, want)
	}
}

func BenchmarkFrameAfterOneLine(b *testing.B) {
	p := newFixture(b)
	d := p.open(p.crowded(8))
	d.resize(160, 48)
	live := d.shown.Output["worker-1"]
	live.Text = strings.Repeat("read  cart/total.go and follow the call\n", 400)
	for b.Loop() {
		live.Modified = live.Modified.Add(time.Millisecond)
		d.shown.Output["worker-1"] = live
		d.View()
	}
}
