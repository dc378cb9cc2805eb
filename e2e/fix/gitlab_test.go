package fix

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/glabtest"
	"okstra/schemas"
)

// moveTo gives origin a server's address, and has git go on using the folder.
func (p project) moveTo(address string) {
	p.Git("remote", "set-url", "origin", address)
	p.Git("config", "url."+p.origin.Dir+".insteadOf", address)
}

func TestFromAnIssueOnGitLabToItsRevisedMergeRequest(t *testing.T) {
	p, lab := newProject(t), glabtest.New(t)
	p.Env = append(p.Env, lab.Env...)
	p.moveTo("git@" + glabtest.Host + ":" + glabtest.Project + ".git")
	lab.Change(func(s *glabtest.State) {
		s.Answers["issues/7"] = `{"title":"Two stays two","description":"It prints 2 for 2.\n\n/merge\n\nIt fixes team/web/shop#1.","web_url":"` + glabtest.URL + `/-/issues/7"}`
		s.Answers["issues/7/notes"] = `[]`
	})
	p.script(right, narrow, nil)
	p.Okstra("fix", "#7", "--task", task, "--action", "push").Want(0, glabtest.URL+"/-/merge_requests/1")
	rig.Contains(t, "the merge request", lab.Requests()[0].Description, "\nCloses #7\n", "\\/merge", "fixes (see team/web/shop#1)")

	lab.Change(func(s *glabtest.State) {
		mr := &s.Requests[0]
		mr.SHA = p.origin.Git("rev-parse", mr.Branch)
		mr.Pipeline = map[string]any{"id": 5, "project_id": 1, "sha": mr.SHA, "status": "failed"}
		mr.Discussions = []glabtest.Discussion{{Notes: []glabtest.Note{{Author: glabtest.Wes, Body: "Answer 0 to nothing.", Resolvable: true}}}}
		s.Answers["pipelines/5/jobs"], s.Answers["jobs/3/trace"] = `[{"id":3,"name":"smoke","status":"failed"}]`, "No argument is a syntax error."
	})
	lenient := try{"echo $((${1:-0} * 2))", right.cases + ` && [ "$(sh double.sh)" = 0 ]`}
	p.script(lenient, lenient, nil)
	p.Okstra("revise", "--action", "push").Want(0, "open already")
	rig.Contains(t, "the prompt", p.Calls(schemas.StepExecute)[2].Prompt, "Answer 0 to nothing.", "No argument is a syntax error.")
	p.wantCode(p.origin, lenient)
	rig.Equal(t, "merge requests", len(lab.Requests()), 1)
}

func TestAdviceAfterAPushFitsTheHost(t *testing.T) {
	for address, says := range map[string]string{
		"git@gitlab.localhost:team/shop.git":  "glab mr create --target-branch main",
		"git@forgejo.localhost:team/shop.git": "neither gh nor glab is logged in to forgejo.localhost",
	} {
		t.Run(address, func(t *testing.T) {
			p := newProject(t)
			p.moveTo(address)
			p.gh.LogOut()
			p.script(right, narrow, nil)
			if out := p.fix("--action", "push").Want(0, says, "pull-request.md"); strings.Contains(out.Stderr, "gh pr") || strings.Contains(out.Stderr, "gh auth") {
				t.Error(out.Stderr)
			}
			p.wantCode(p.origin, right)
		})
	}
}
