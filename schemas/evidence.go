package schemas

// Evidence is a citation that the lead has checked.
type Evidence struct {
	Citation
	Check Check `json:"check"`
	// Excerpt holds the lines around the quote, the first of which is line ExcerptLine.
	Excerpt     []string `json:"excerpt,omitempty"`
	ExcerptLine int      `json:"excerptLine,omitempty"`
}

// Holds reports whether the quote is really in the file. Only such evidence proves or refutes anything.
func (e Evidence) Holds() bool { return e.Check == CheckOK || e.Check == CheckMoved }

// Invented reports whether the citation points at nothing. Evidence may neither hold nor be invented.
func (e Evidence) Invented() bool { return e.Check == CheckNotFound }

// Check is what the lead found where a citation points.
type Check string

// The results of a check. With CheckMoved the citation's line has been corrected.
const (
	CheckOK       Check = "ok"
	CheckMoved    Check = "moved"
	CheckNotFound Check = "not-found"
	// CheckRemoved is for a quote of what the change under review removed. The line is one of the old file.
	CheckRemoved Check = "removed"
	// CheckPlaceOnly is for a place that exists, with a quote too empty or too common to show more.
	CheckPlaceOnly Check = "place-only"
)

// Citations returns what f cites, less what was not found.
func (f Finding) Citations() (cited []Citation) {
	for _, e := range f.Evidence {
		if !e.Invented() {
			cited = append(cited, e.Citation)
		}
	}
	return cited
}
