package services

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"okstra/internal/sys/disk"
	"okstra/internal/testkit/gittest"
)

func owned(t *testing.T, in *Instance, s Stack, source string) (f composeFile, err error) {
	t.Helper()
	written, err := in.own([]byte(source), s)
	if err == nil {
		err = yaml.Unmarshal(written, &f)
	}
	return f, err
}

func TestAStackSharesNoNameOrPort(t *testing.T) {
	in := &Instance{Dir: "/state/okstra-x"}
	got, err := owned(t, in, Stack{Overrides: []string{"LEVEL=$5", "OTHER=1"}}, `
services:
  app: {build: {context: /base, tags: [shop:latest]}, image: shop, container_name: app, restart: always, environment: {LEVEL: info}, user: "1"}
  job: {image: shop, ports: [{target: 80, published: "8080", host_ip: 0.0.0.0}, {target: 53, protocol: udp}, {target: 9, published: 9000-9009}]}
volumes: {data: {name: precious, external: true}, disk: {driver_opts: {device: /home}}}
networks: {edge: {name: edge, external: true, attachable: true}}`)
	var want composeFile
	if err != nil || yaml.Unmarshal([]byte(`
services:
  app: {build: {context: /base}, environment: {LEVEL: $$5}, user: "1"}
  job: {image: okstra-x-app, ports: [{target: 80, host_ip: 127.0.0.1}, {target: 53, protocol: udp, host_ip: 127.0.0.1}, {target: 9, host_ip: 127.0.0.1}]}
volumes: {data: {}, disk: {}}
networks: {edge: {attachable: true}}`), &want) != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got) + cmp.Diff([]Port{{Service: "job", Target: 80, Usual: 8080}, {Service: "job", Target: 9}}, in.Usual); diff != "" {
		t.Error(diff)
	}
	if _, err := owned(t, in, Stack{}, "services: {db: {network_mode: host}}"); err == nil {
		t.Error("a container got the machine's ports")
	}
}

func TestWhatAContainerMounts(t *testing.T) {
	top := gittest.At(t, gittest.TempDir(t))
	top.Write(gittest.Files{"base/src/a": "", "base/conf": "", "base/kept/.gitkeep": "", "base/swapped/a": "", "work/src/a": "", "mine/data": ""})
	if err := os.Symlink("../mine", top.Dir+"/work/swapped"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ source, readOnly, forChecks, forTask string }{
		{"base/src", "false", "copy", "work/src"},
		{"base/src", "true", "base/src", "work/src"},
		{"base/conf", "false", "copy", "work/conf"},
		{"base/ignored", "false", "volume", "volume"},
		{"base/kept", "false", "volume", "volume"},
		{"base/swapped", "true", "base/swapped", "refused"},
		{"mine", "false", "volume", "volume"},
		{"mine", "true", "mine", "mine"},
	} {
		for worktree, want := range map[string]string{"": c.forChecks, top.Dir + "/work": c.forTask} {
			in := &Instance{Dir: top.Dir + "/own", Worktree: worktree, Task: "shop/cart"}
			f, err := owned(t, in, Stack{Tree: top.Dir + "/base"},
				"services: {a: {volumes: [{type: bind, target: /t, read_only: "+c.readOnly+", source: '"+filepath.Join(top.Dir, c.source)+"'}]}}")
			got := "refused"
			if err == nil {
				m := f.Services["a"].Volumes[0]
				if got = strings.TrimPrefix(m.Source, top.Dir+"/"); m.Type == "volume" && f.Volumes[m.Source] != nil {
					got = "volume"
				} else if disk.Within(m.Source, in.Dir) && disk.Exists(m.Source) {
					got = "copy"
				}
			}
			if got != want {
				t.Errorf("%+v in %q: got %s (%v)", c, worktree, got, err)
			}
		}
	}
}
