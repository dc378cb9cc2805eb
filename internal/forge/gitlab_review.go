package forge

import (
	"cmp"
	"context"
)

type labDiff struct {
	Base  string `json:"base_sha"`
	Start string `json:"start_sha"`
	Head  string `json:"head_sha"`
}

// A labPosition has only the new number of an added line, only the old one of a removed line, and both of any other.
type labPosition struct {
	labDiff
	Type    string `json:"position_type"`
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	OldLine int    `json:"old_line,omitempty"`
	NewLine int    `json:"new_line,omitempty"`
}

func (g *gitlab) posts(ctx context.Context, at Address) (posts []post, _ error) {
	discussions, err := g.discussions(ctx, at.Number)
	if err != nil || len(discussions) == 0 {
		return nil, err
	}
	r, err := get[labRequest](ctx, g, g.request(at.Number))
	for _, d := range discussions {
		n := d.Notes[0]
		c := LineComment{Path: n.Position.NewPath, Line: n.Position.NewLine, Side: NewSide, Body: n.Body}
		if c.Line == 0 {
			c.Line, c.Side = n.Position.OldLine, OldSide
		}
		if n.Position.Head != r.SHA { // a position follows the code, until that has changed
			c.Line = 0
		}
		posts = append(posts, post{c, n.Author.author(), n.url(at), reviewIn(n.Body)})
	}
	return posts, err
}

// review starts a thread for each comment, and ends with the body. Drafts would send the operator's own along.
func (g *gitlab) review(ctx context.Context, at Address, r Review, mark string) (string, error) {
	request, err := get[labRequest](ctx, g, g.request(at.Number))
	if err != nil {
		return "", err
	}
	var unplaced []LineComment
	for _, c := range r.Comments {
		if request.Diff.Head != r.Commit { // its line may be another by now
			unplaced = append(unplaced, c)
			continue
		}
		position := labPosition{request.Diff, "text", cmp.Or(c.OldPath, c.Path), c.Path, c.OldLine, c.Line}
		if c.Side == OldSide {
			position.OldLine, position.NewLine = c.Line, 0
		}
		_, err := g.api(ctx, "POST", g.request(at.Number)+"/discussions", map[string]any{"body": withoutQuickActions(c.Body) + mark, "position": position})
		if refused(err) {
			unplaced = append(unplaced, c)
		} else if err != nil {
			return "", err
		}
	}
	note, err := decode[labNote](g.api(ctx, "POST", g.request(at.Number)+"/notes", map[string]string{"body": withoutQuickActions(r.with(unplaced)) + mark}))
	if err != nil {
		return "", err
	}
	return note.url(at), nil
}
