package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"

	template "github.com/DataDog/datadog-agent/pkg/template/html"
	"github.com/charmbracelet/x/ansi"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/report/reviewnote"
	"okstra/internal/text"
	"okstra/schemas"
)

//go:embed report.html report.css review.html review.js
var assets embed.FS

var htmlTemplate = sync.OnceValues(func() (*template.Template, error) {
	return template.New("report.html").Funcs(template.FuncMap{"say": Reader{}.Words}).ParseFS(assets, "report.html", "report.css", "review.html")
})

// The html types are what report.html is filled from. They hold plain text, which the template escapes.
type (
	htmlReport struct {
		Language, Title, Byline string
		Tone                    page.Tone
		Figures                 []fact
		Sections                []htmlSection
		Review                  *reviewForm
	}
	htmlSection struct {
		Title, Anchor string
		Kind          kind
		Blocks        []htmlBlock
		Timeline      *timeline
		// A fold runs from a section that Opens to one that Closes.
		Opens, Closes bool
	}
	htmlBlock struct {
		Caption phrase
		Text    string
		Code    []codeLine
		Items   []phrase
		Head    []string
		Rows    [][]phrase
		Graph   *drawing
	}
	// A phrase is a text with its mark set apart. Link is the anchor that it names.
	phrase struct {
		Mark, Text, Link string
		Tone             page.Tone
		// Short keeps a cell on one line.
		Short bool
	}
	codeLine struct {
		Number, Text string
		Cited        bool
	}
)

// HTML returns r as one page that needs no other file. It runs no script but that of a review's form.
func (rd Reader) HTML(r schemas.Report) ([]byte, error) {
	var out bytes.Buffer
	t, err := htmlTemplate()
	if err == nil {
		t, err = t.Clone()
	}
	if err == nil {
		err = t.Funcs(template.FuncMap{"say": Apart(rd.language, false).Words}).Execute(&out, rd.htmlReport(r))
	}
	if err != nil {
		return nil, fmt.Errorf("render the report of %s as HTML: %w", r.Task, err)
	}
	return out.Bytes(), nil
}

func (rd Reader) htmlReport(r schemas.Report) htmlReport {
	d := rd.Lay(r)
	report := htmlReport{
		Language: cmp.Or(string(d.language), text.Line(r.Language)), Title: d.title, Byline: d.byline,
		Tone: page.ToneOf(page.StatusMark(r.Status)), Review: newReviewForm(r),
		Figures: list.Map(figures(r), func(f fact) fact { return fact{rd.Words(f[0]), rd.Words(f[1])} }),
	}
	findings := make(map[string]bool, len(r.Findings))
	for _, f := range r.Findings {
		findings[f.ID] = true
	}
	for i, part := range d.parts {
		s := htmlSection{Title: text.Line(part.Title), Anchor: text.Line(part.anchor), Kind: part.kind, Opens: d.opens(i), Closes: d.closes(i)}
		if s.Anchor == "" {
			s.Anchor = fmt.Sprintf("section-%d", i+1)
		}
		if part.kind == kindUsage {
			s.Timeline = rd.timeline(r)
		}
		s.Blocks = list.Map(part.Blocks, func(b schemas.Block) htmlBlock { return rd.htmlBlock(b, findings) })
		report.Sections = append(report.Sections, s)
	}
	return report
}

func figures(r schemas.Report) []fact {
	var all []fact
	if n := len(r.Findings); n > 0 {
		all = append(all, fact{"Findings upheld", say.F("%d of %d", len(list.Where(r.Findings, schemas.Finding.Upheld)), n)})
	}
	if n := len(r.Workers); n > 0 {
		done := list.Where(r.Workers, func(w schemas.WorkerReport) bool { return w.Status == schemas.DispatchCompleted })
		amounts := spent(r.Usage)
		all = append(all, fact{"Workers completed", say.F("%d of %d", len(done), n)}, fact{"Tokens", amounts[0]}, fact{"Cost", amounts[1]})
	}
	return all
}

func (rd Reader) htmlBlock(b schemas.Block, anchors map[string]bool) htmlBlock {
	block := htmlBlock{Caption: newPhrase(b.Caption)}
	switch {
	case b.Text != "":
		block.Text = strings.TrimSpace(text.Clean(b.Text))
	case b.Code != "":
		block.Code = list.Map(strings.Split(cleanCode(b.Code), "\n"), newCodeLine)
	case len(b.Items) > 0:
		block.Items = list.Map(b.Items, newPhrase)
	case len(b.Graph) > 0:
		block.Graph = draw(b.Graph, rd.language)
	default:
		t := page.Tidy(b.Table)
		if !page.Headless(t) {
			block.Head = t.Head
		}
		block.Rows = list.Map(t.Rows, func(row []string) []phrase {
			return list.Map(row, func(cell string) phrase {
				p := newPhrase(cell)
				if anchors[cell] {
					p.Link = cell
				}
				return p
			})
		})
	}
	return block
}

func newPhrase(s string) phrase {
	const longestShort = 22
	s = clean(s)
	mark, rest, _ := page.Marked(s)
	return phrase{Mark: mark, Text: rest, Tone: page.ToneOf(s), Short: ansi.StringWidth(rest) <= longestShort}
}

func newCodeLine(line string) codeLine {
	number, code, _ := page.Numbered(line)
	return codeLine{Number: number, Text: code, Cited: strings.HasPrefix(number, page.Pointer)}
}

// A reviewForm lets the reader of an analysis export a review, for `okstra answer --review`.
type reviewForm struct {
	Task, Question, Report string
	Entries                []schemas.Reviewable
	// Script is the same in every report, and the page's policy lets nothing else run. It reads its data from the form.
	Script template.JS
	// ScriptSum names the script in that policy.
	ScriptSum string
}

// newReviewForm returns nil for a report that awaits no review.
func newReviewForm(r schemas.Report) *reviewForm {
	for _, c := range r.Clarifications {
		if c.Status != schemas.Open || len(c.Reviewable) == 0 {
			continue
		}
		script, _ := assets.ReadFile("review.js") // it is embedded
		sum := sha256.Sum256(script)
		return &reviewForm{
			Task: r.Task, Question: c.ID, Report: reviewnote.Fingerprint(c), Script: template.JS(script), ScriptSum: base64.StdEncoding.EncodeToString(sum[:]),
			Entries: list.Map(c.Reviewable, func(e schemas.Reviewable) schemas.Reviewable {
				return schemas.Reviewable{ID: text.Line(e.ID), Name: text.Line(e.Name), Statement: text.Line(e.Statement)}
			}),
		}
	}
	return nil
}
