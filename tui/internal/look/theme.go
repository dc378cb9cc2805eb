// Package look is how the console looks: styles named by role, a shape for
// each state, and ways to fit styled text into terminal cells.
//
// Colour only repeats what a shape or a word already says, so every screen still reads under NO_COLOR.
package look

import "charm.land/lipgloss/v2"

// A Theme holds a style for each role.
type Theme struct {
	// Dark says which kind of background the styles are for.
	Dark bool

	Text   lipgloss.Style // the terminal's own foreground
	Strong lipgloss.Style
	Dim    lipgloss.Style // labels, hints, times
	Accent lipgloss.Style // what is live or has the focus
	Good   lipgloss.Style
	Warn   lipgloss.Style // what needs the operator
	Bad    lipgloss.Style

	Title    lipgloss.Style
	Selected lipgloss.Style // reversed, so that it shows without colour
	Key      lipgloss.Style // a key's name in a hint
	Code     lipgloss.Style
	Border   lipgloss.Style // the lines of a box, as text; Focus is for the box that has the focus
	Focus    lipgloss.Style
	Added    lipgloss.Style
	Removed  lipgloss.Style
}

// New returns the theme for a dark or a light background.
func New(dark bool) Theme {
	plain := lipgloss.NewStyle()
	ink := func(onLight, onDark string) lipgloss.Style {
		return plain.Foreground(lipgloss.LightDark(dark)(lipgloss.Color(onLight), lipgloss.Color(onDark)))
	}
	// Each is a colour of the 256 palette, so it is the same with or without true colour.
	accent, good, bad := ink("25", "75"), ink("22", "114"), ink("160", "210")
	return Theme{
		Dark: dark,

		Text:   plain,
		Strong: plain.Bold(true),
		Dim:    ink("241", "246"),
		Accent: accent,
		Good:   good,
		Warn:   ink("94", "221"),
		Bad:    bad,

		Title:    accent.Bold(true),
		Selected: accent.Bold(true).Reverse(true),
		Key:      accent.Bold(true),
		Code:     ink("23", "116"),
		Border:   ink("248", "240"),
		Focus:    accent.Bold(true),
		Added:    good,
		Removed:  bad,
	}
}
