package cmuxtest

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"
)

// careless returns a function that sends a raw line and checks its reply.
func careless(t *testing.T, s *Server) func(line, want string) string {
	t.Helper()
	conn, err := net.Dial("unix", s.Socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	replies := bufio.NewReader(conn)
	return func(line, want string) string {
		t.Helper()
		fmt.Fprintln(conn, line)
		reply, _ := replies.ReadString('\n')
		if !strings.Contains(reply, want) {
			t.Errorf("%s\n got %q, want %q in it", line, reply, want)
		}
		return reply
	}
}

func request(method, params string, args ...any) string {
	return fmt.Sprintf(`{"id":1,"method":%q,"params":{%s}}`, method, fmt.Sprintf(params, args...))
}

func TestCarelessCloseHitsTheFocusedSurface(t *testing.T) {
	for _, id := range []string{"", "surface:99"} {
		s := New(t)
		other := s.AddSurface("")
		careless(t, s)(request("surface.close", `"surface_id":%q`, id), `"surface_ref":"surface:3"`)
		if left := s.Surfaces(); len(left) != 1 || left[0].ID != other || len(s.Accidents()) != 1 {
			t.Errorf("closing %q left %v, with accidents %q", id, left, s.Accidents())
		}
	}
}

func TestRefusals(t *testing.T) {
	s := New(t)
	send := careless(t, s)
	send(request("surface.close", `"surface_id":%q`, newUUID()), "not_found")
	send(request("surface.close", `"surface_id":%q`, s.Console), "invalid_state")
	send(request("surface.split", `"surface_id":%q,"direction":"up","initial_command":"cat"`, s.Console), `"ok":true`)
	send(request("surface.close", `"surface_id":%q`, s.Surfaces()[1].ID), "confirmation_required")
	send(request("surface.dance", ""), "method_not_found")
	send("{", "parse_error")
	send(`set_status key "--value" --tab=`+s.Workspace, "ERROR")
}

func TestReadsAreRateLimited(t *testing.T) {
	c := &session{burst: readBurst}
	admitted := 0
	for c.admitRead() == 0 {
		admitted++
	}
	if admitted < readBurst {
		t.Errorf("admitted %d reads, want a burst of %d", admitted, readBurst)
	}
}
