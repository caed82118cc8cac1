version: "2"
run:
  build-tags: [external]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnil
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # The model imports nothing above it, and does no I/O.
        model:
          list-mode: lax
          files: ["**/nod/model/**", "**/nod/hours/**", "**/nod/shopping/**", "!$test"]
          allow:
            - github.com/nodmcp/nod-mcp/nod/model
            - github.com/nodmcp/nod-mcp/nod/hours
            - github.com/nodmcp/nod-mcp/nod/internal/fuzzy
            - github.com/nodmcp/nod-mcp/nod/internal/hostname
            - github.com/nodmcp/nod-mcp/nod/internal/jsondoc
            - github.com/nodmcp/nod-mcp/nod/internal/spec
          deny:
            - {pkg: github.com/nodmcp/nod-mcp/nod, desc: see the import direction in docs/architecture.md}
            - {pkg: net/http, desc: this package does no I/O}
            - {pkg: os, desc: this package does no I/O}
        # A parser takes bytes and returns the model.
        formats:
          list-mode: lax
          files: ["**/nod/internal/format/**", "**/nod/openapi/**", "!$test"]
          allow:
            - github.com/nodmcp/nod-mcp/nod/model
            - github.com/nodmcp/nod-mcp/nod/hours
            - github.com/nodmcp/nod-mcp/nod/shopping
            - github.com/nodmcp/nod-mcp/nod/memorybudget
            - github.com/nodmcp/nod-mcp/nod/internal/format
            - github.com/nodmcp/nod-mcp/nod/internal/uritemplate
            - github.com/nodmcp/nod-mcp/nod/internal/fuzzy
            - github.com/nodmcp/nod-mcp/nod/internal/hostname
            - github.com/nodmcp/nod-mcp/nod/internal/jsondoc
            - github.com/nodmcp/nod-mcp/nod/internal/sanitize
            - github.com/nodmcp/nod-mcp/nod/internal/spec
          deny:
            - {pkg: github.com/nodmcp/nod-mcp/nod, desc: see the import direction in docs/architecture.md}
        # The pipeline knows executors, stores and discovery only through its interfaces.
        pipeline:
          list-mode: lax
          files: ["**/nod/pipeline/**", "!$test"]
          allow:
            - github.com/nodmcp/nod-mcp/nod/model
            - github.com/nodmcp/nod-mcp/nod/memorybudget
            - github.com/nodmcp/nod-mcp/nod/internal/hostname
            - github.com/nodmcp/nod-mcp/nod/internal/jsondoc
            - github.com/nodmcp/nod-mcp/nod/internal/safehttp
            - github.com/nodmcp/nod-mcp/nod/internal/sanitize
          deny:
            - {pkg: github.com/nodmcp/nod-mcp/nod, desc: see the import direction in docs/architecture.md}
        # Finding a manifest never depends on acting.
        discovery:
          list-mode: lax
          files: ["**/nod/internal/discovery/**", "**/nod/internal/httpcache/**", "**/nod/internal/safehttp/**", "!$test"]
          deny:
            - {pkg: github.com/nodmcp/nod-mcp/nod$, desc: see the import direction in docs/architecture.md}
            - {pkg: github.com/nodmcp/nod-mcp/nod/pipeline, desc: see the import direction in docs/architecture.md}
            - {pkg: github.com/nodmcp/nod-mcp/nod/executor, desc: see the import direction in docs/architecture.md}
            - {pkg: github.com/nodmcp/nod-mcp/nod/auth, desc: see the import direction in docs/architecture.md}
            - {pkg: github.com/nodmcp/nod-mcp/nod/receipt, desc: see the import direction in docs/architecture.md}
            - {pkg: github.com/nodmcp/nod-mcp/nod/report, desc: see the import direction in docs/architecture.md}
        # Executors and stores get their HTTP clients from the pipeline, and present nothing.
        adapters:
          list-mode: lax
          files: ["**/nod/executor/**", "**/nod/auth/**", "**/nod/receipt/**", "!$test"]
          deny:
            - {pkg: github.com/nodmcp/nod-mcp/nod$, desc: see the import direction in docs/architecture.md}
            - {pkg: github.com/nodmcp/nod-mcp/nod/internal/discovery, desc: see the import direction in docs/architecture.md}
            - {pkg: github.com/nodmcp/nod-mcp/nod/report, desc: see the import direction in docs/architecture.md}
    misspell:
      ignore-rules: [cancelled, cancelling]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/nodmcp/nod-mcp]
