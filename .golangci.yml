version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        services-stand-alone:
          files:
            - "**/services/internal/**"
            - "**/services/redirect/**"
            - "**/services/analytics/**"
            - "!$test"
          deny:
            - pkg: github.com/hopline/hopline/services/creator
              desc: services share code only through services/internal
            - pkg: github.com/hopline/hopline/services/console
              desc: services share code only through services/internal
        harness-is-black-box:
          files:
            - "**/scripts/harness/**"
          deny:
            - pkg: github.com/hopline/hopline/services
              desc: the harness drives the built binary
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,*testing.B,testing.TB"
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments:
            - disableStutteringCheck
            - disableChecksOnConstants
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
  exclusions:
    generated: lax
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
