package mcp

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Outside is for a confined CLI. The relays of links are then started by this process, for as long as it lives, and what the CLI starts
// only calls them. So a server has all that the operator gave it, and the worker can neither read its secrets nor write its record.
// The calls go over loopback, since some sandboxes have no Unix sockets. The worker must be able to read shared.
func Outside(links []Link, shared string) ([]Link, error) {
	var inside []Link
	for _, link := range links {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		relay, path := link, filepath.Join(shared, link.Name+".json")
		d := door{Address: listener.Addr().String(), Password: rand.Text()}
		if err := os.WriteFile(path, encode(order{Door: &d}), 0o600); err != nil {
			return nil, err
		}
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go d.answer(conn.(*net.TCPConn), relay)
			}
		}()
		link.Args = []string{RelayCommand, path}
		inside = append(inside, link)
	}
	return inside, nil
}

// A door is where a relay can be called. The password keeps the machine's other users out.
type door struct {
	Address  string `json:"address"`
	Password string `json:"password"`
}

func (d door) answer(conn *net.TCPConn, relay Link) {
	defer conn.Close()
	said := make([]byte, len(d.Password))
	if _, err := io.ReadFull(conn, said); err != nil || subtle.ConstantTimeCompare(said, []byte(d.Password)) != 1 {
		return
	}
	socket, err := conn.File()
	if err != nil {
		return
	}
	defer socket.Close()
	cmd := exec.Command(relay.Command, relay.Args...)
	if cmd.Stdin, cmd.Stdout = socket, socket; cmd.Start() == nil { // or else the CLI finds its server gone
		_ = cmd.Process.Release() // a launcher reaps all of its children
	}
}

func (d door) call(in io.Reader, out io.Writer) error {
	conn, err := net.Dial("tcp", d.Address)
	if err != nil {
		return fmt.Errorf("call the relay: %w", err)
	}
	defer conn.Close()
	go func() {
		_, _ = io.Copy(conn, io.MultiReader(strings.NewReader(d.Password), in)) // the other copy notices the end
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	_, err = io.Copy(out, conn)
	return err
}
