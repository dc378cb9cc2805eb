package report

import (
	"slices"
	"strings"
	"sync"

	"okstra/internal/lang"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/report/stored"
	"okstra/internal/run"
	"okstra/schemas"
)

// A Reader draws what one run has stored, for a person who reads some language. The zero Reader reads English.
type Reader struct {
	language lang.Language
	wording  func() lang.Wording
}

// For returns a reader of s. Its first text in a language other than English goes through all of s, so keep it for the next.
func For(s run.State, language lang.Language) Reader {
	if language == lang.English {
		return Reader{}
	}
	return Reader{language, sync.OnceValue(func() lang.Wording {
		w := lang.Wording{Book: language.Phrasebook(), Said: make(map[string]say.Sentence, len(s.Said)), Foreign: Foreign(foreignTexts(s))}
		for _, sentence := range s.Said {
			w.Said[sentence.English()] = sentence
		}
		if !s.SaidByID {
			w.Otherwise = stored.Wording{Book: w.Book, Foreign: w.Foreign}.Of
		}
		return w
	})}
}

// Apart returns a reader of texts that come without their run's state. They have their ids, unless a release stored them.
func Apart(language lang.Language, byRelease bool) Reader {
	return For(run.State{Setup: run.Setup{SaidByID: !byRelease}}, language)
}

// AsStored returns the reader for whom a run's files are written: one of the run's own language, whatever the locale.
func AsStored(s run.State) Reader { return For(s, lang.Named(s.Request.Language)) }

// Words words a text that the lead has stored, such as a notice or the title of a need.
func (rd Reader) Words(s string) string {
	if rd.wording == nil {
		return s
	}
	return rd.wording().Of(s)
}

// Lay lays r out.
func (rd Reader) Lay(r schemas.Report) Document {
	r.Clarifications = list.Map(r.Clarifications, func(c schemas.Clarification) schemas.Clarification {
		c.Detail = rd.detail(c)
		return c
	})
	d := Document{parts: parts(r)}.Reworded(rd.Words)
	d.language, d.title, d.byline = rd.language, title(r), byline(r, rd)
	d.parts[0].Blocks[0].Caption = headline(r, rd)
	return d
}

// Page returns an empty page in the reader's language.
func (rd Reader) Page(palette page.Palette, width int) *page.Page {
	p := page.New(palette, width)
	p.Language = rd.language
	return p
}

// Blocks words blocks that are laid out in English.
func (rd Reader) Blocks(blocks ...schemas.Block) []schemas.Block {
	return rewordBlocks(blocks, rd.Words)
}

// Finding is [Finding] in the reader's language.
func (rd Reader) Finding(f schemas.Finding) schemas.Section {
	return rewordSection(Finding(f), rd.Words)
}

// Plan is [Plan] in the reader's language.
func (rd Reader) Plan(p schemas.PlanRecord) PlanLayout {
	layout := Plan(p)
	layout.Standing, layout.Design, layout.Votes = rd.Blocks(layout.Standing...), rd.Blocks(layout.Design...), rd.Blocks(layout.Votes...)
	layout.Commands, layout.Changes = rewordBlock(layout.Commands, rd.Words), rewordBlock(layout.Changes, rd.Words)
	layout.Stages = list.Map(layout.Stages, func(s schemas.Section) schemas.Section { return rewordSection(s, rd.Words) })
	return layout
}

// Question returns a copy of c to draw, with its options in their order. An answer must name an option of c itself.
func (rd Reader) Question(c schemas.Clarification) schemas.Clarification {
	c.Statement, c.Checked, c.Recommended, c.Why = rd.Words(c.Statement), rd.Words(c.Checked), rd.Words(c.Recommended), rd.Words(c.Why)
	c.Options, c.Picked, c.Detail = list.Map(c.Options, rd.Words), list.Map(c.Picked, rd.Words), rd.detail(c)
	c.Compare = rewordBlock(schemas.Block{Table: c.Compare}, rd.Words).Table
	return c
}

// Background is [Background] in the reader's language.
func (rd Reader) Background(c schemas.Clarification) []schemas.Block {
	return rd.Blocks(Background(c)...)
}

// detail words the sentences in what c shows before it is answered, if it has any.
// Any other detail is a diff, a command or a text to be published, which the operator must see as it is.
func (rd Reader) detail(c schemas.Clarification) string {
	prose := []string{run.FindingKey(""), run.DisputeKey(""), "unseen/", "text/", "lenses/", "go-on/", "pick/", "review/"}
	if !slices.ContainsFunc(prose, func(key string) bool { return strings.HasPrefix(c.Key+"/", key) }) {
		return c.Detail
	}
	return rd.Words(c.Detail)
}

// A Document is a report that has been laid out, and not yet drawn in any format.
type Document struct {
	language      lang.Language
	title, byline string
	parts         []part
}

// Reworded returns d with each of its texts put through reword. Code, and the line that names the run, stay.
func (d Document) Reworded(reword func(string) string) Document {
	d.title = reword(d.title)
	d.parts = list.Map(d.parts, func(p part) part {
		p.Section = rewordSection(p.Section, reword)
		return p
	})
	return d
}

func rewordSection(s schemas.Section, reword func(string) string) schemas.Section {
	return schemas.Section{Title: reword(s.Title), Blocks: rewordBlocks(s.Blocks, reword)}
}

func rewordBlocks(blocks []schemas.Block, reword func(string) string) []schemas.Block {
	return list.Map(blocks, func(b schemas.Block) schemas.Block { return rewordBlock(b, reword) })
}

func rewordBlock(b schemas.Block, reword func(string) string) schemas.Block {
	unlessBlank := func(s string) string {
		if strings.TrimSpace(s) == "" {
			return s
		}
		return reword(s)
	}
	all := func(texts []string) []string { return list.Map(texts, unlessBlank) }
	b.Caption, b.Text, b.Items = unlessBlank(b.Caption), unlessBlank(b.Text), all(b.Items)
	if b.Table != nil {
		b.Table = schemas.NewTable(all(b.Table.Head), b.Table.Rows, all)
	}
	b.Graph = slices.Clone(b.Graph)
	for i, node := range b.Graph {
		b.Graph[i].Label = unlessBlank(node.Label)
	}
	return b
}
