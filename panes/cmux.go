package panes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"okstra/internal/text"
)

// Given anything but a UUID, cmux may act on the focused surface and report success.
var uuidPattern = text.Pattern(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// A cmuxBackend's panes are surfaces, which cmux shows as tabs. We never close
// what cmux calls a pane, because the user may have added a tab to it.
type cmuxBackend struct {
	socket    string
	workspace string // its UUID changes when cmux restarts
	owner     owner
	console   surface // zero when attached from elsewhere
	opening   sync.Mutex
}

type surface struct {
	ID      string `json:"id"`
	Pane    string `json:"pane_id"`
	Command string `json:"initial_command"`
}

// A surfaceReply is how cmux names a surface outside a list.
type surfaceReply struct {
	ID   string `json:"surface_id"`
	Pane string `json:"pane_id"`
}

func detectCmux(ctx context.Context, mark owner) (Backend, string, error) {
	caller := cmuxParams{Workspace: os.Getenv("CMUX_WORKSPACE_ID"), Surface: os.Getenv("CMUX_SURFACE_ID")}
	if !uuidPattern().MatchString(caller.Workspace) || !uuidPattern().MatchString(caller.Surface) {
		return nil, "", errors.New("$CMUX_WORKSPACE_ID and $CMUX_SURFACE_ID name no surface")
	}
	var firstErr error
	for _, socket := range cmuxSockets(os.Getenv("CMUX_SOCKET_PATH"), os.Getenv("HOME")) {
		console, err := identify(ctx, socket, caller)
		if err == nil {
			backend := &cmuxBackend{socket: socket, workspace: caller.Workspace, owner: mark, console: console}
			return backend, "this terminal is a cmux surface", nil
		}
		if errors.Is(err, ErrDenied) {
			return nil, "", err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, "", firstErr
}

func identify(ctx context.Context, socket string, caller cmuxParams) (surface, error) {
	client := &cmuxClient{socket: socket}
	defer client.close()
	var result struct {
		Caller surfaceReply `json:"caller"`
	}
	if err := client.call(ctx, "system.identify", cmuxParams{Caller: &caller}, &result); err != nil {
		return surface{}, err
	}
	if !strings.EqualFold(result.Caller.ID, caller.Surface) {
		return surface{}, errors.New("$CMUX_SURFACE_ID names a surface that cmux does not know")
	}
	return surface{ID: result.Caller.ID, Pane: result.Caller.Pane}, nil
}

func (*cmuxBackend) Kind() Kind { return Cmux }

func (b *cmuxBackend) client() *cmuxClient { return &cmuxClient{socket: b.socket} }

func (b *cmuxBackend) target(id string) cmuxParams {
	return cmuxParams{Workspace: b.workspace, Surface: id}
}

func (b *cmuxBackend) pane(id, name string) Pane {
	return Pane{Kind: Cmux, ID: id, Name: name, Server: b.socket + "," + b.workspace}
}

// surfaces lists the workspace. One that has closed, or whose app has quit, is empty.
func (b *cmuxBackend) surfaces(ctx context.Context, client *cmuxClient) ([]surface, error) {
	var result struct {
		Surfaces []surface `json:"surfaces"`
	}
	err := client.call(ctx, "surface.list", cmuxParams{Workspace: b.workspace}, &result)
	if err != nil && !errors.Is(err, errCmuxGone) && !hasCode(err, "not_found") {
		return nil, fmt.Errorf("list surfaces: %w", err)
	}
	return result.Surfaces, nil
}

// nameOf returns the name of a surface that is the owner's, and "" for any other.
func (b *cmuxBackend) nameOf(s surface) string {
	if !uuidPattern().MatchString(s.ID) || s.ID == b.console.ID {
		return ""
	}
	return b.owner.nameIn(s.Command)
}

func (b *cmuxBackend) list(ctx context.Context, client *cmuxClient) ([]Pane, error) {
	all, err := b.surfaces(ctx, client)
	var panes []Pane
	for _, s := range all {
		if name := b.nameOf(s); name != "" {
			panes = append(panes, b.pane(s.ID, name))
		}
	}
	return panes, err
}

func (b *cmuxBackend) List(ctx context.Context) ([]Pane, error) {
	client := b.client()
	defer client.close()
	return b.list(ctx, client)
}

func (b *cmuxBackend) Focus(ctx context.Context, pane Pane) error {
	client := b.client()
	defer client.close()
	open, err := b.list(ctx, client)
	if err != nil {
		return err
	}
	if !slices.Contains(open, pane) {
		return paneClosed(pane)
	}
	if err := client.call(ctx, "surface.focus", b.target(pane.ID), nil); err != nil {
		return fmt.Errorf("focus pane %q: %w", pane.Name, err)
	}
	return nil
}

func (b *cmuxBackend) Close(ctx context.Context, panes []Pane) (int, error) {
	if len(panes) == 0 {
		return 0, nil
	}
	client := b.client()
	defer client.close()
	open, err := b.list(ctx, client)
	closing := common(open, panes)
	if len(closing) == 0 {
		return 0, err
	}
	var closeErr error
	for _, pane := range closing {
		if err := b.closeSurface(ctx, client, pane.ID); closeErr == nil {
			closeErr = err
		}
	}
	if open, err = b.list(ctx, client); err != nil {
		return 0, err
	}
	return countClosed(closing, open, closeErr)
}

func (b *cmuxBackend) closeSurface(ctx context.Context, client *cmuxClient, id string) error {
	params := b.target(id)
	params.Force = true // Our program holds the surface open, so cmux would ask for confirmation.
	if err := client.call(ctx, "surface.close", params, nil); !hasCode(err, "not_found") {
		return err
	}
	return nil
}

func (b *cmuxBackend) Show(ctx context.Context, status Status) error {
	key := "okstra-" + string(b.owner)
	lines := []string{"clear_status " + key, "clear_progress"}
	if words := text.Line(status.Text); words != "" {
		lines[0] = "set_status " + key + " " + sidebarQuote(words)
	}
	if status != (Status{}) && status.Progress >= 0 { // NaN is not.
		lines[1] = fmt.Sprintf("set_progress %.3f", min(status.Progress, 1))
	}
	client := b.client()
	defer client.close()
	for _, line := range lines {
		// Without --tab, it would land on whichever workspace the user is looking at.
		if err := client.tell(ctx, line+" --tab="+b.workspace); err != nil {
			return fmt.Errorf("update the sidebar: %w", err)
		}
	}
	return nil
}

// sidebarQuote makes one word of a line. Even in quotes, a leading "--" would be read as an option.
func sidebarQuote(line string) string {
	if rest, ok := strings.CutPrefix(line, "--"); ok {
		line = "–" + rest
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(line) + `"`
}

func (b *cmuxBackend) Notify(ctx context.Context, title, body string) error {
	client := b.client()
	defer client.close()
	params := b.target(b.console.ID)
	params.Title, params.Body = text.Line(title), text.Clean(body)
	if err := client.call(ctx, "notification.create", params, nil); err != nil {
		return fmt.Errorf("notify: %w", err)
	}
	return nil
}
