package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"
)

// fix plays a fix in which the two workers write different code and tests, and review finds nothing. The first is done in half the time.
func fix(started time.Time, writing, reviewing, testing time.Duration) {
	must(io.Copy(io.Discard, os.Stdin))
	if os.Getenv("OKSTRA_STEP") != "execute" {
		time.Sleep(time.Until(started.Add(reviewing)))
		fmt.Println(`{"findings":[],"prefer":"A"}`)
		return
	}
	code, number := "echo $(($1 + $1))\n", 3
	if os.Getenv("OKSTRA_WORKER") == "w1" {
		code, number, writing = "echo $(($1 * 2))\n", 5, writing/2
	}
	test := fmt.Sprintf("sleep %g\n[ \"$(sh double.sh %d)\" = %d ]\n", testing.Seconds(), number, 2*number)
	for name, content := range map[string]string{"double.sh": code, "double_test.sh": test} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	time.Sleep(time.Until(started.Add(writing)))
	fmt.Println(`{"summary":"Double it.","cause":"It echoed its argument.","commitMessage":"fix: double the number",` +
		`"test":{"command":"sh double_test.sh","files":["double_test.sh"]},"questions":[],"tooLarge":""}`)
}
