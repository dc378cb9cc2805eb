VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
FUZZTIME ?= 10s
# Where the real agent CLIs go. The go tool does not look into a folder whose name starts with a dot.
AGENTS ?= $(CURDIR)/.tools/agents

BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
ACTIONLINT = go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: build install demo test test-race test-real soak fuzz bench lint dist help

build: ## Build bin/okstra
	$(BUILD) -o bin/okstra ./cmd/okstra

install: build ## Copy it to ~/.local/bin, or PREFIX/bin
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/okstra '$(DESTDIR)$(PREFIX)/bin/okstra'

demo: build ## Show a run with scripted workers
	bin/okstra demo

test: ## Run the unit and end-to-end tests
	CGO_ENABLED=0 scripts/test.sh -timeout 20m $(TESTFLAGS) ./...

test-race: ## Run the concurrent packages' tests with the race detector (a C compiler)
	CGO_ENABLED=1 scripts/test.sh -race -timeout 40m $(TESTFLAGS) $$(scripts/packages.sh concurrent)

test-real: ## Run the real agent CLIs against a mock model, and real services (Linux, Node.js)
	scripts/install-agents.sh '$(AGENTS)'
	scripts/install-compose.sh '$(AGENTS)/compose'
	scripts/test-real.sh '$(AGENTS)' $(TESTFLAGS)

soak: ## Run the long tests, such as a crash at every point
	CGO_ENABLED=0 scripts/test.sh -tags soak -count 1 -timeout 3h $(TESTFLAGS) $$(scripts/packages.sh soak)

fuzz: ## Run each fuzz test for FUZZTIME
	scripts/fuzz.sh $(FUZZTIME)

bench: ## Measure speed and memory
	go run ./bench

lint: ## Run golangci-lint, go vet for Linux and macOS, and actionlint on the manual's workflow, and see that go.mod is tidy
	go mod tidy -diff
	sed -n '/^# \.github\/workflows/,/^```/p' docs/check.md | sed '$$d' | $(ACTIONLINT) -shellcheck= -pyflakes= -
	golangci-lint run ./...
	GOOS=linux go vet -tags real,soak ./...
	GOOS=darwin go vet -tags real,soak ./...

dist: ## Build the release archives and their checksums in dist/
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=okstra-$(VERSION)-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -o dist/$$name/okstra ./cmd/okstra; \
		cp -R README.md docs $(wildcard LICENSE CHANGELOG.md) dist/$$name/; \
		tar -czf dist/$$name.tar.gz -C dist $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) *.tar.gz >checksums.txt

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' Makefile
