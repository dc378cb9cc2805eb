package report

import "okstra/schemas"

// Citation returns a citation with the result of its check and the code that it points at.
func Citation(e schemas.Evidence) schemas.Block { return citation("", e) }
