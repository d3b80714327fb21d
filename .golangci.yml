version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, gocyclo, intrange, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    gocyclo:
      min-complexity: 25
  exclusions:
    generated: strict
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
