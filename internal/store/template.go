package store

// PRTemplate returns the pull request template in the store's folder, or "" if there is none.
func (s *Store) PRTemplate() (string, error) {
	template, err := s.readText(s.path("pull_request_template.md"))
	if template != "" || err != nil {
		return template, err
	}
	return s.readText(s.path("PULL_REQUEST_TEMPLATE.md"))
}
