package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"okstra/internal/report/page"
	"okstra/schemas"
)

// printTable fits a table to the terminal, and gives up the columns with the spare headings, in
// that order, while it is too wide. Anywhere else it is whole and each row stays on one line, for grep.
func (a *app) printTable(table *schemas.Table, spare ...string) error {
	const unbounded = 1 << 20
	width, _, err := term.GetSize(int(a.stdout.Fd()))
	if err != nil || width <= 0 {
		width = unbounded
	}
	for _, heading := range spare {
		if !slices.ContainsFunc(layOut(table, unbounded), func(line string) bool { return ansi.StringWidth(line) > width }) {
			break
		}
		column := slices.Index(table.Head, heading)
		without := func(row []string) []string { return slices.Concat(row[:column], row[column+1:]) }
		table = schemas.NewTable(without(table.Head), table.Rows, without)
	}
	_, err = fmt.Fprintln(a.stdout, strings.Join(layOut(table, width), "\n"))
	return err
}

func layOut(table *schemas.Table, width int) []string {
	p := page.New(nil, width)
	p.Blocks([]schemas.Block{{Table: table}})
	return p.Lines()
}
