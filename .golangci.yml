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
        # Imports point one way: ways in, the services that they call, the store, the nouns, the platform.
        shared-code-knows-no-role:
          list-mode: lax
          files:
            - "**/services/internal/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: shared code imports no role
        creator-stands-alone:
          list-mode: lax
          files:
            - "**/services/creator/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal
            - github.com/hopline/hopline/services/creator
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: roles share code only through services/internal
        redirect-stands-alone:
          list-mode: lax
          files:
            - "**/services/redirect/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal
            - github.com/hopline/hopline/services/redirect
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: roles share code only through services/internal
        analytics-stands-alone:
          list-mode: lax
          files:
            - "**/services/analytics/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal
            - github.com/hopline/hopline/services/analytics
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: roles share code only through services/internal
        console-stands-alone:
          list-mode: lax
          files:
            - "**/services/console/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal
            - github.com/hopline/hopline/services/console
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: roles share code only through services/internal
        services-know-no-way-in:
          list-mode: lax
          files:
            - "**/services/console/**"
            - "!**/services/console/api/**"
            - "!**/services/console/dashboard/**"
            - "!**/services/console/shlink/**"
            - "!**/services/console/yourls/**"
            - "!$test"
          deny:
            - pkg: github.com/hopline/hopline/services/console/api
              desc: a way in calls the services, never the reverse
            - pkg: github.com/hopline/hopline/services/console/dashboard
              desc: a way in calls the services, never the reverse
        ways-in-only-translate:
          list-mode: lax
          files:
            - "**/services/console/api/**"
            - "**/services/console/shlink/**"
            - "**/services/console/yourls/**"
            - "**/services/console/dashboard/**"
            - "!$test"
          deny:
            - pkg: github.com/hopline/hopline/services/internal/store
              desc: a way in calls a service
            - pkg: github.com/hopline/hopline/services/internal/cache
              desc: a way in calls a service
        store-knows-only-nouns:
          list-mode: lax
          files:
            - "**/services/internal/store/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal/store
            - github.com/hopline/hopline/services/internal/conversion
            - github.com/hopline/hopline/services/internal/money
            - github.com/hopline/hopline/services/internal/link
            - github.com/hopline/hopline/services/internal/account
            - github.com/hopline/hopline/services/internal/campaign
            - github.com/hopline/hopline/services/internal/click
            - github.com/hopline/hopline/services/internal/problem
            - github.com/hopline/hopline/services/internal/platform
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: the store imports only nouns and the platform
        nouns-know-no-store:
          list-mode: lax
          files:
            - "**/services/internal/link/**"
            - "**/services/internal/account/**"
            - "**/services/internal/campaign/**"
            - "**/services/internal/click/**"
            - "**/services/internal/conversion/**"
            - "**/services/internal/money/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal/conversion
            - github.com/hopline/hopline/services/internal/money
            - github.com/hopline/hopline/services/internal/link
            - github.com/hopline/hopline/services/internal/account
            - github.com/hopline/hopline/services/internal/campaign
            - github.com/hopline/hopline/services/internal/click
            - github.com/hopline/hopline/services/internal/problem
            - github.com/hopline/hopline/services/internal/platform
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: a noun imports only other nouns and the platform
        nouns-know-no-framework:
          list-mode: lax
          files:
            - "**/services/internal/link/**"
            - "**/services/internal/account/**"
            - "**/services/internal/campaign/**"
            - "**/services/internal/problem/**"
            - "!$test"
          deny:
            - pkg: github.com/cloudwego
              desc: a noun has no framework or driver
            - pkg: database/sql
              desc: a noun has no framework or driver
        platform-knows-no-links:
          list-mode: lax
          files:
            - "**/services/internal/platform/**"
            - "**/services/internal/problem/**"
            - "!$test"
          allow:
            - github.com/hopline/hopline/services/internal/problem
            - github.com/hopline/hopline/services/internal/platform
          deny:
            - pkg: github.com/hopline/hopline/services/
              desc: the platform knows nothing of links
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
