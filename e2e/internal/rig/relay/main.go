// Command relay is the process of a scripted worker. It hands its job to a test over the socket that is its
// argument, and does as it is told. Tests start thousands, so it imports little: "net" would double its start-up.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"syscall"
)

// A job is the part of a rig.Call that only the worker knows.
type job struct {
	Worker, Step, Dir, Prompt string
	Pid                       int
	Env                       []string
	RawInput                  json.RawMessage
}

func main() {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: os.Args[1]})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "reach the test:", err)
		os.Exit(1)
	}
	test := os.NewFile(uintptr(fd), os.Args[1])
	prompt, _ := io.ReadAll(os.Stdin)
	input, _ := os.ReadFile(os.Getenv("OKSTRA_INPUT"))
	dir, _ := os.Getwd()
	_ = json.NewEncoder(test).Encode(job{
		Worker: os.Getenv("OKSTRA_WORKER"), Step: os.Getenv("OKSTRA_STEP"),
		Dir: dir, Prompt: string(prompt), Pid: os.Getpid(), Env: os.Environ(), RawInput: input,
	})
	for orders := json.NewDecoder(test); ; {
		var order struct {
			Print string
			Exit  *int
		}
		if orders.Decode(&order) != nil {
			os.Exit(1)
		}
		fmt.Print(order.Print)
		if order.Exit != nil {
			os.Exit(*order.Exit)
		}
	}
}
