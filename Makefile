# VERSION stamps a release, DIR adds your own manifests to the demo, and FUZZTIME is for each fuzz target.
VERSION ?=
DIR ?=
FUZZTIME ?= 2m

PROGRAMS := ./cmd/nod-mcp ./cmd/nod-demo
FLAGS := -trimpath $(if $(VERSION),-ldflags '-X github.com/nodmcp/nod-mcp/nod.Version=$(VERSION)')
NPM_SERVERS := oidc-provider@9.17.0 @modelcontextprotocol/server-everything@2026.8.31
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

.PHONY: build demo install test test-external lint fuzz bench dist inspect clean

build:
	go build $(FLAGS) -o bin/ $(PROGRAMS)

demo: build
	@exec bin/nod-demo $(if $(DIR),--dir "$(DIR)")

install:
	go install $(FLAGS) $(PROGRAMS)

# The race detector needs cgo, which a machine with no C compiler lacks.
test:
	go test $(if $(filter 1,$(shell go env CGO_ENABLED)),-race) ./...

test-external:
	@set -e; prefix=$$(mktemp -d); trap 'rm -rf "$$prefix"' EXIT; \
	npm install --silent --prefix "$$prefix" $(NPM_SERVERS); \
	NOD_TEST_NODE_MODULES="$$prefix/node_modules" go test -tags external -run '^TestExternal' ./cmd/nod-mcp

lint:
	go vet -tags external ./...
	go run $(GOLANGCI_LINT) run

fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$package; \
		done; \
	done

bench: build
	go test -p 1 -run '^$$' -bench . -benchmem ./nod/...
	go run ./cmd/nod-mcp/bench bin/nod-mcp

dist:
	go run ./cmd/nod-mcp/dist -version '$(VERSION)'

inspect: build
	npx --yes @modelcontextprotocol/inspector@2.19.0 "$(CURDIR)/bin/nod-mcp"

clean:
	rm -rf bin dist
