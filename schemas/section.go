package schemas

// A Section is a part of a report, laid out once for Markdown, HTML and the console.
// Every string in it is plain text, never markup.
type Section struct {
	Title  string  `json:"title"`
	Blocks []Block `json:"blocks"`
}

// A Block is one piece of a section. At most one of its contents is set, and one with none is not shown.
type Block struct {
	// Caption, if any, stands above the content.
	Caption string   `json:"caption,omitempty"`
	Text    string   `json:"text,omitempty"`
	Code    string   `json:"code,omitempty"`
	Items   []string `json:"items,omitempty"`
	Table   *Table   `json:"table,omitempty"`
	Graph   []Node   `json:"graph,omitempty"`
}

// Empty reports whether b has nothing to show.
func (b Block) Empty() bool {
	return b.Text == "" && b.Code == "" && len(b.Items) == 0 && len(b.Graph) == 0 && (b.Table == nil || len(b.Table.Rows) == 0)
}

// A Table has one cell in each row for each heading.
type Table struct {
	Head []string   `json:"head"`
	Rows [][]string `json:"rows"`
}

// NewTable returns a table with a row for each item.
func NewTable[T any](head []string, items []T, row func(T) []string) *Table {
	table := &Table{Head: head, Rows: make([][]string, len(items))}
	for i, item := range items {
		table.Rows[i] = row(item)
	}
	return table
}

// A Node is one box of a dependency graph.
type Node struct {
	ID    string   `json:"id"`
	Label string   `json:"label"`
	After []string `json:"after,omitempty"`
}
