package tui

import "okstra/internal/store"

// A project is where the console reads runs, and whom it hands the decisions about them.
type project struct {
	Store *store.Store
	Host  Host
}

func (c *console) project(string) project { return project{c.Store, c.Host} }
