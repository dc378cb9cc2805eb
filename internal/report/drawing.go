package report

import (
	"fmt"
	"slices"
	"time"

	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/text"
	"okstra/schemas"
)

// The measures of a drawn graph, in pixels. A box's label has up to boxLines lines of boxCells cells.
const (
	boxWidth, boxHeight = 220, 62
	boxGapX, boxGapY    = 28, 40
	boxCells, boxLines  = 24, 2
	// An edge that skips a level swings out by this much, to pass the boxes in between.
	detour = boxWidth * 3 / 4
)

// A drawing is a graph with each level in a row, top to bottom.
type drawing struct {
	Width, Height int
	Boxes         []box
	// Edges are SVG paths.
	Edges []string
}

type box struct {
	X, Y      int
	ID, Title string
	Lines     []string
}

func draw(nodes []schemas.Node, language lang.Language) *drawing {
	levels := page.Levels(nodes)
	widest := slices.Max(list.Map(levels, func(level []schemas.Node) int { return len(level) }))
	d := &drawing{Width: widest*(boxWidth+boxGapX) - boxGapX, Height: len(levels)*(boxHeight+boxGapY) - boxGapY}
	placed := make(map[string]box, len(nodes))
	for row, level := range levels {
		left := (widest - len(level)) * (boxWidth + boxGapX) / 2
		for column, node := range level {
			b := box{
				X: left + column*(boxWidth+boxGapX), Y: row * (boxHeight + boxGapY),
				ID: text.Line(node.ID), Title: page.Describe(node, language), Lines: boxLabel(join(dot, node.ID, node.Label)),
			}
			placed[node.ID], d.Boxes = b, append(d.Boxes, b)
		}
	}
	for _, node := range nodes {
		for _, id := range node.After {
			if from, ok := placed[id]; ok {
				d.connect(from, placed[node.ID])
			}
		}
	}
	return d
}

func (d *drawing) connect(from, to box) {
	if to.Y-from.Y > boxHeight+boxGapY {
		x1, y1, x2, y2 := from.X+boxWidth, from.Y+boxHeight/2, to.X+boxWidth, to.Y+boxHeight/2
		swing := max(x1, x2) + detour
		d.Width, d.Edges = max(d.Width, swing), append(d.Edges, fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, swing, y1, swing, y2, x2, y2))
		return
	}
	x1, y1, x2, y2 := from.X+boxWidth/2, from.Y+boxHeight, to.X+boxWidth/2, to.Y
	x1, x2 = x1+(x2-x1)/5, x2-(x2-x1)/5 // arrows that share a box meet it at different points
	d.Edges = append(d.Edges, fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1, (y1+y2)/2, x2, y1+boxGapY/4, x2, y2))
}

func boxLabel(label string) []string {
	p := page.New(nil, boxCells)
	p.Prose(page.Plain, text.Line(label))
	lines := p.Lines()
	if len(lines) > boxLines {
		lines = lines[:boxLines]
		lines[boxLines-1] += "…"
	}
	return lines
}

// A timeline has a lane for each worker, and in it a bar for each dispatch.
type timeline struct {
	Lanes []lane
	Ticks []string
}

type lane struct {
	Worker string
	Bars   []bar
}

// A bar's Left and Width are percentages of the whole time.
type bar struct {
	Left, Width  float64
	Label, Title string
	Tone         page.Tone
}

func (rd Reader) timeline(r schemas.Report) *timeline {
	if len(r.Timeline) == 0 {
		return nil
	}
	start, end := r.Timeline[0].Started, r.Timeline[0].Started.Add(time.Millisecond)
	for _, span := range r.Timeline {
		end = slices.MaxFunc([]time.Time{end, span.Started, span.Ended}, time.Time.Compare)
	}
	whole := end.Sub(start)
	percent := func(d time.Duration) float64 { return float64(int(1e4*d.Seconds()/whole.Seconds())) / 100 }
	t := &timeline{Ticks: []string{Duration(0), Duration(whole / 2), Duration(whole)}}
	for _, span := range r.Timeline {
		worker, took := text.Line(span.Worker), span.Ended.Sub(span.Started)
		if span.Ended.IsZero() {
			took = end.Sub(span.Started)
		}
		i := slices.IndexFunc(t.Lanes, func(l lane) bool { return l.Worker == worker })
		if i < 0 {
			i, t.Lanes = len(t.Lanes), append(t.Lanes, lane{Worker: worker})
		}
		mark := page.DispatchMark(span.Status)
		t.Lanes[i].Bars = append(t.Lanes[i].Bars, bar{
			Left: percent(span.Started.Sub(start)), Width: percent(took), Tone: page.ToneOf(mark),
			Label: rd.Words(join(" ", mark, string(span.Step))), Title: rd.Words(join(dot, string(span.Step), string(span.Status), Duration(took), span.Reason)),
		})
	}
	return t
}
