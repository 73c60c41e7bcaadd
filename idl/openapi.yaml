openapi: 3.0.3
info:
  title: Hopline
  version: "1"
  license: { name: Apache-2.0 }
  description: >-
    Short links, campaigns and their statistics. Ids are strings, and times are RFC 3339. A key acts
    in the workspace where it was made; a session or HOPLINE_ADMIN_KEY picks one with the header
    `Hopline-Workspace`. Reading needs the viewer role and changing needs editor, unless an
    operation says otherwise. What belongs to another workspace is a 404. A server takes only so many
    uploads, downloads and live feeds at a time: a workspace that has its share gets 429
    `workspace_busy`, and anyone gets 503 `busy` when none is left. A query parameter that an operation
    does not have gets 422, unless it starts with `_`.
servers:
  - url: /
security:
  - key: []
  - session: []
tags:
  - { name: Links, description: Short links and their options. }
  - { name: Groups and tags, description: A link stays in one group. Tags regroup links freely. }
  - { name: Statistics, description: "Totals, breakdowns and the access log." }
  - { name: Campaigns, description: "A link for every row of a sheet, and fixes to them all at once." }
  - { name: Conversions, description: "Orders and other events that clicks led to." }
  - { name: Import and export, description: Moving links in and out. }
  - { name: Domains, description: Each short domain has codes of its own. }
  - { name: Workspaces, description: "A team's members, invitations and audit log." }
  - { name: Events, description: "What happens in a workspace, as a feed and by webhook." }
  - { name: Keys, description: Credentials for programs. }
  - { name: Accounts, description: Getting an account and signing in. }
  - { name: Administration, description: For administrators of the installation only. }
  - { name: Reference, description: The API's own description. }
paths:
  /api/v1/links:
    post:
      tags: [Links]
      operationId: createLink
      summary: Make a link
      description: >-
        Answers 409 if the code or the external id is taken. A code is never given out twice, even after deletion.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewLink" }
      responses:
        "200":
          description: "With `reuse`, a link that existed."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "201":
          description: The new link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Links]
      operationId: listLinks
      summary: List and search links
      parameters:
        - { name: group, in: query, description: The id of a group., schema: { type: string } }
        - { name: domain, in: query, description: A host., schema: { type: string } }
        - { name: q, in: query, description: "Part of a code, title, external id or URL, or a whole short URL.", schema: { type: string } }
        - { name: external_id, in: query, description: The whole external id of one link., schema: { type: string } }
        - { name: tag, in: query, description: A tag., schema: { type: string } }
        - { name: state, in: query, description: Deleted links are listed only if this asks for them., schema: { $ref: "#/components/schemas/LinkState" } }
        - { name: sort, in: query, description: Newest or most clicked first., schema: { type: string, enum: [created, clicks] } }
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Links.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/LinkPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/batch:
    post:
      tags: [Links]
      operationId: createLinks
      summary: Make up to 10,000 links
      description: A link that is refused stops none of the others.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Batch" }
      responses:
        "200":
          description: "One result for each link, in order."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BatchResults" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}:
    get:
      tags: [Links]
      operationId: getLink
      summary: One link
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/Domain"
      responses:
        "200":
          description: The link.
          headers:
            ETag: { description: "The link's `version` in quotes, for `If-Match`. Every answer that is one link has it.", schema: { type: string } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Links]
      operationId: updateLink
      summary: Change a link
      description: >-
        Absent fields stay and null ones are cleared. `code`, `domain` and `group` never change. The
        change reaches every node within a second.
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/LinkSettings" }
            example: { title: Spring sale }
      responses:
        "200":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Links]
      operationId: deleteLink
      summary: Move a link to the recycle bin
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/restore:
    post:
      tags: [Links]
      operationId: restoreLink
      summary: Take a link out of the recycle bin
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      responses:
        "200":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/purge:
    post:
      tags: [Links]
      operationId: purgeLink
      summary: Erase a link for good
      description: Its code stays taken.
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/history:
    get:
      tags: [Links]
      operationId: listLinkHistory
      summary: The earlier versions of a link
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/Domain"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Versions, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RevisionPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/revert:
    post:
      tags: [Links]
      operationId: revertLink
      summary: Go back to an earlier version's destinations
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Revert" }
      responses:
        "200":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/qr:
    get:
      tags: [Links]
      operationId: getLinkQR
      summary: A QR code of the short URL
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/Domain"
        - { name: format, in: query, description: The kind of image., schema: { type: string, enum: [png, svg], default: png } }
        - { name: size, in: query, description: Pixels a side., schema: { type: integer, format: int64, minimum: 64, maximum: 4096, default: 512 } }
        - { name: error_correction, in: query, description: The level., schema: { type: string, enum: [L, M, Q, H], default: M } }
      responses:
        "200":
          description: The image.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
            image/png:
              schema: { type: string, format: binary }
            image/svg+xml:
              schema: { type: string }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/block:
    post:
      tags: [Administration]
      operationId: blockLink
      summary: Disable any workspace's link
      description: Its workspace cannot undo this.
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      responses:
        "200":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/unblock:
    post:
      tags: [Administration]
      operationId: unblockLink
      summary: Let a blocked link work again
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      responses:
        "200":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
  /api/shorten:
    post:
      tags: [Links]
      operationId: shorten
      summary: The simplest way to make a link
      description: The same URL gets the same link.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/LongURL" }
      responses:
        "200":
          description: The link's address.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ShortURL" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups:
    post:
      tags: [Groups and tags]
      operationId: createGroup
      summary: Make a group
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewGroup" }
      responses:
        "201":
          description: The group.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Group" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Groups and tags]
      operationId: listGroups
      summary: The groups of the workspace
      parameters:
        - { name: q, in: query, description: Part of a group's name., schema: { type: string } }
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Groups.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/GroupPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}:
    get:
      tags: [Groups and tags]
      operationId: getGroup
      summary: One group
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The group.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Group" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Groups and tags]
      operationId: updateGroup
      summary: Rename or archive a group, or change its codes
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/GroupChange" }
            example: { name: Spring }
      responses:
        "200":
          description: The group.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Group" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Groups and tags]
      operationId: deleteGroup
      summary: Delete a group for good
      description: >-
        Its links answer 410 within a second, and their codes are never given out again. Its campaigns
        go with it. Its clicks stay in the workspace's statistics. The default group cannot be deleted.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/tags:
    get:
      tags: [Groups and tags]
      operationId: listTags
      summary: Tags in use
      parameters:
        - { name: q, in: query, description: Part of a tag., schema: { type: string } }
        - { name: group, in: query, description: The id of a group., schema: { type: string } }
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Tags.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TagPage" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Groups and tags]
      operationId: renameTag
      summary: Rename a tag on every link
      parameters:
        - { name: tag, in: query, required: true, description: The tag., schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TagName" }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Changed" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Groups and tags]
      operationId: deleteTag
      summary: Take a tag off every link
      parameters:
        - { name: tag, in: query, required: true, description: The tag., schema: { type: string } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Changed" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/stats:
    get:
      tags: [Statistics]
      operationId: getLinkStats
      summary: Statistics of a link
      parameters: &getLinkStats
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/Domain"
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/OnlyEvent"
        - $ref: "#/components/parameters/StatsInterval"
        - $ref: "#/components/parameters/StatsBots"
        - $ref: "#/components/parameters/StatsCompare"
        - $ref: "#/components/parameters/StatsLimit"
      responses:
        "200": { $ref: "#/components/responses/Stats" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/stats.csv:
    get:
      tags: [Statistics]
      operationId: downloadLinkStats
      summary: Statistics of a link, as CSV
      parameters: *getLinkStats
      responses:
        "200": { $ref: "#/components/responses/CSV" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/clicks:
    get:
      tags: [Statistics]
      operationId: listLinkClicks
      summary: The access log of a link
      parameters: &listLinkClicks
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/Domain"
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksBot"
        - $ref: "#/components/parameters/ClicksOutcome"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/ClicksLimit"
      responses:
        "200": { $ref: "#/components/responses/Clicks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/clicks.csv:
    get:
      tags: [Statistics]
      operationId: downloadLinkClicks
      summary: The whole access log of a link, as CSV
      parameters: *listLinkClicks
      responses:
        "200": { $ref: "#/components/responses/CSV" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/clicks/live:
    get:
      tags: [Statistics]
      operationId: watchLinkClicks
      summary: Live clicks of a link
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/Domain"
      responses:
        "200": { $ref: "#/components/responses/LiveClicks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/stats:
    get:
      tags: [Statistics]
      operationId: getGroupStats
      summary: Statistics of a group
      parameters: &getGroupStats
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/OnlyEvent"
        - $ref: "#/components/parameters/StatsInterval"
        - $ref: "#/components/parameters/StatsBots"
        - $ref: "#/components/parameters/StatsCompare"
        - $ref: "#/components/parameters/StatsLimit"
      responses:
        "200": { $ref: "#/components/responses/Stats" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/stats.csv:
    get:
      tags: [Statistics]
      operationId: downloadGroupStats
      summary: Statistics of a group, as CSV
      parameters: *getGroupStats
      responses:
        "200": { $ref: "#/components/responses/CSV" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/top-links:
    get:
      tags: [Statistics]
      operationId: getGroupTopLinks
      summary: The most clicked links of a group
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/OnlyEvent"
        - $ref: "#/components/parameters/TopLimit"
      responses:
        "200": { $ref: "#/components/responses/TopLinks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/clicks:
    get:
      tags: [Statistics]
      operationId: listGroupClicks
      summary: The access log of a group
      parameters: &listGroupClicks
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksBot"
        - $ref: "#/components/parameters/ClicksOutcome"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/ClicksLimit"
      responses:
        "200": { $ref: "#/components/responses/Clicks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/clicks.csv:
    get:
      tags: [Statistics]
      operationId: downloadGroupClicks
      summary: The whole access log of a group, as CSV
      parameters: *listGroupClicks
      responses:
        "200": { $ref: "#/components/responses/CSV" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/clicks/live:
    get:
      tags: [Statistics]
      operationId: watchGroupClicks
      summary: Live clicks of a group
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200": { $ref: "#/components/responses/LiveClicks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace/stats:
    get:
      tags: [Statistics]
      operationId: getWorkspaceStats
      summary: Statistics of the workspace
      parameters: &getWorkspaceStats
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/OnlyEvent"
        - $ref: "#/components/parameters/StatsInterval"
        - $ref: "#/components/parameters/StatsBots"
        - $ref: "#/components/parameters/StatsCompare"
        - $ref: "#/components/parameters/StatsLimit"
      responses:
        "200": { $ref: "#/components/responses/Stats" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace/stats.csv:
    get:
      tags: [Statistics]
      operationId: downloadWorkspaceStats
      summary: Statistics of the workspace, as CSV
      parameters: *getWorkspaceStats
      responses:
        "200": { $ref: "#/components/responses/CSV" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace/top-links:
    get:
      tags: [Statistics]
      operationId: getWorkspaceTopLinks
      summary: The most clicked links of the workspace
      parameters:
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/OnlyEvent"
        - $ref: "#/components/parameters/TopLimit"
      responses:
        "200": { $ref: "#/components/responses/TopLinks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace/clicks:
    get:
      tags: [Statistics]
      operationId: listWorkspaceClicks
      summary: The access log of the workspace
      parameters: &listWorkspaceClicks
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/ClicksNetwork"
        - $ref: "#/components/parameters/ClicksBot"
        - $ref: "#/components/parameters/ClicksOutcome"
        - $ref: "#/components/parameters/ClicksCountry"
        - $ref: "#/components/parameters/ClicksDevice"
        - $ref: "#/components/parameters/ClicksReferrer"
        - $ref: "#/components/parameters/ClicksSite"
        - $ref: "#/components/parameters/ClicksRegion"
        - $ref: "#/components/parameters/ClicksCity"
        - $ref: "#/components/parameters/ClicksBrowser"
        - $ref: "#/components/parameters/ClicksSystem"
        - $ref: "#/components/parameters/ClicksBotReason"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/ClicksLimit"
      responses:
        "200": { $ref: "#/components/responses/Clicks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace/clicks.csv:
    get:
      tags: [Statistics]
      operationId: downloadWorkspaceClicks
      summary: The whole access log of the workspace, as CSV
      parameters: *listWorkspaceClicks
      responses:
        "200": { $ref: "#/components/responses/CSV" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace/clicks/live:
    get:
      tags: [Statistics]
      operationId: watchWorkspaceClicks
      summary: Live clicks of the workspace
      responses:
        "200": { $ref: "#/components/responses/LiveClicks" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns:
    post:
      tags: [Campaigns]
      operationId: createCampaign
      summary: Make a link for every row of a sheet
      description: >-
        A file that cannot be read, or whose columns are ambiguous, creates nothing.
        The options may also be given in the query.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: { $ref: "#/components/schemas/CampaignForm" }
      responses:
        "202":
          description: The file was read to its end, and the job has started. A repeat gets this same answer, so poll the job for its progress.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Campaign" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Campaigns]
      operationId: listCampaigns
      summary: List campaigns, newest first
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/JobLimit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CampaignList" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/preview:
    post:
      tags: [Campaigns]
      operationId: previewCampaign
      summary: Show how a file would be read
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: { $ref: "#/components/schemas/CampaignForm" }
      responses:
        "200":
          description: The columns and the first rows. Nothing is stored.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SheetPreview" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}:
    get:
      tags: [Campaigns]
      operationId: getCampaign
      summary: The progress of a campaign
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The campaign.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Campaign" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Campaigns]
      operationId: deleteCampaign
      summary: Delete a campaign, its rows and its links for good
      description: >-
        Its codes are never given out again. Its group goes too, if that was made for it and
        holds nothing else. Answers 409 while a job works on the group.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204": { description: It is gone. }
        "202": { description: Its last links are still being deleted. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/sheet:
    get:
      tags: [Campaigns]
      operationId: getCampaignSheet
      summary: The uploaded rows with short_url and error
      description: >-
        Answers 409 while the campaign is running.
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: format, in: query, description: "The format of the upload, unless given.", schema: { type: string, enum: [csv, xlsx] } }
        - { name: failed, in: query, description: "Only the rows with an error.", schema: { type: boolean } }
        - { name: report, in: query, description: "Add clicks, bot_clicks, first_click, last_click and link_state.", schema: { type: boolean } }
        - { name: clicked, in: query, description: "Only the recipients who did, or did not, click.", schema: { type: boolean } }
        - { name: tz, in: query, description: "The IANA time zone of click times; the workspace's unless given.", schema: { type: string } }
      responses:
        "200":
          description: The sheet.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/cancel:
    post:
      tags: [Campaigns]
      operationId: cancelCampaign
      summary: Stop a campaign, keeping the links made so far
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The campaign.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Campaign" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/resume:
    post:
      tags: [Campaigns]
      operationId: resumeCampaign
      summary: Let a failed or cancelled campaign go on
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The campaign.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Campaign" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports:
    post:
      tags: [Import and export]
      operationId: createImport
      summary: Import another shortener's links, or an export
      description: >-
        A file that cannot be read, or whose columns are ambiguous, creates nothing.
        The options may also be given in the query.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: { $ref: "#/components/schemas/ImportForm" }
      responses:
        "202":
          description: The file was read to its end, and the job has started. A repeat gets this same answer, so poll the job for its progress.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Import and export]
      operationId: listImports
      summary: List imports, newest first
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/JobLimit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ImportList" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/preview:
    post:
      tags: [Import and export]
      operationId: previewImport
      summary: Show how a file would be read
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: { $ref: "#/components/schemas/ImportForm" }
      responses:
        "200":
          description: The columns and the first rows. Nothing is stored.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SheetPreview" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}:
    get:
      tags: [Import and export]
      operationId: getImport
      summary: The progress of an import
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The import.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/sheet:
    get:
      tags: [Import and export]
      operationId: getImportSheet
      summary: The uploaded rows with short_url, error and outcome
      description: >-
        Answers 409 while the import is running.
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: format, in: query, description: "The format of the upload, unless given.", schema: { type: string, enum: [csv, xlsx] } }
        - { name: failed, in: query, description: "Only the rows with an error.", schema: { type: boolean } }
      responses:
        "200":
          description: The sheet.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/cancel:
    post:
      tags: [Import and export]
      operationId: cancelImport
      summary: Stop an import, keeping the links made so far
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The import.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/resume:
    post:
      tags: [Import and export]
      operationId: resumeImport
      summary: Let a failed or cancelled import go on
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The import.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/results:
    get:
      tags: [Campaigns]
      operationId: getCampaignResults
      summary: Who clicked, by a column, link or variant
      description: >-
        Ranked by `clicked`, then `recipients`. Values that differ only in case are one. Results by a
        column need the right to see recipients. Answers 409 while the campaign is running.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/OnlyEvent"
        - { name: by, in: query, description: "`link`, `variant` or `column:HEADER`.", schema: { type: string, default: link } }
        - { name: limit, in: query, description: "How many values to list. The rest are one last item.", schema: { type: integer, minimum: 1, maximum: 10000, default: 1000 } }
        - { name: format, in: query, schema: { type: string, enum: [json, csv, xlsx], default: json } }
      responses:
        "200":
          description: The results.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CampaignResults" }
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/follow-ups:
    post:
      tags: [Campaigns]
      operationId: createFollowUp
      summary: Make a new campaign of those who did not click, did, or did not buy
      description: >-
        It has the same columns and options, and new links. Whoever has opted out in any wave, or has
        been erased, is left out. Answers 409 if that leaves nobody.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/FollowUpRequest" }
            example: { who: not_clicked, message: "Last day: {link}" }
      responses:
        "202":
          description: The new campaign has started.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Campaign" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/reach:
    get:
      tags: [Campaigns]
      operationId: getCampaignReach
      summary: How many recipients clicked
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/OnlyEvent"
      responses:
        "200":
          description: The counts.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CampaignReach" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/conversions:
    post:
      tags: [Campaigns]
      operationId: uploadOrders
      summary: Record which recipients bought, from a sheet of orders
      description: >-
        Each order counts once, however often it is uploaded. An ambiguous amount, currency or date
        is 422 and records nothing. Up to 100,000 orders.
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: { $ref: "#/components/schemas/OrdersForm" }
      responses:
        "200":
          description: What matched, and what did not.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/OrdersReport" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/ab-test:
    get:
      tags: [Campaigns]
      operationId: getCampaignABTest
      summary: Which variant is ahead
      description: >-
        Answers 409 with fewer than two variants.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/OnlyEvent"
        - { name: metric, in: query, description: "By default `converted`, once anybody has.", schema: { type: string, enum: [clicked, converted] } }
      responses:
        "200":
          description: The verdict.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ABTest" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/winner:
    post:
      tags: [Campaigns]
      operationId: chooseCampaignWinner
      summary: Send all recipients to one variant
      description: >-
        It is a rewrite. Links that have been edited or erased are `skipped`.
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Winner" }
            example: { variant: B }
      responses:
        "200":
          description: It is in force.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll the rewrite.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Campaigns]
      operationId: undoCampaignWinner
      summary: Send each recipient to their own variant again
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      responses:
        "200":
          description: It is in force.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll the rewrite.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/ab-test:
    get:
      tags: [Statistics]
      operationId: getLinkABTest
      summary: Which variant is ahead
      description: >-
        By the conversions that came with a click id, over all time. Answers 409 with fewer than two variants.
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/Domain"
      responses:
        "200":
          description: The verdict.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ABTest" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/links/{code}/winner:
    post:
      tags: [Links]
      operationId: chooseLinkWinner
      summary: Send all visitors to one variant
      description: >-
        The others are removed, and keep their figures.
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Winner" }
            example: { variant: "2" }
      responses:
        "200":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Links]
      operationId: undoLinkWinner
      summary: Bring back the other variants
      parameters:
        - $ref: "#/components/parameters/Code"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Domain"
      responses:
        "200":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/shares:
    post:
      tags: [Statistics]
      operationId: createShare
      summary: Share a report with someone who has no account
      description: >-
        It shows totals only, and lasts while the key or editor who made it does.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewShare" }
            example: { group: "1" }
      responses:
        "201":
          description: The share. Its `url` is never shown again.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SharedReport" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Statistics]
      operationId: listShares
      summary: List shared reports, newest first
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SharedReportPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/shares/{id}:
    delete:
      tags: [Statistics]
      operationId: deleteShare
      summary: Stop sharing a report, at once
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/erase:
    post:
      tags: [Campaigns]
      operationId: eraseCampaign
      summary: Erase the recipients' cells for good
      description: >-
        They go from the rows, and from the links' destinations, titles and tags. So do the links' history,
        the campaign's fixes, and the address, agent and referrer in the clicks. A link then leads to what is
        left of its destination. Codes and totals stay. It can be repeated, to keep less.
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                keep: { type: array, items: { type: string }, description: "Columns that stay, also in the links, by header or letter." }
                keep_links: { type: boolean, description: "Leave destinations as they are, with the cells in them." }
            example: { keep_links: true }
      responses:
        "200":
          description: The campaign, erased.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Campaign" }
        "202":
          description: The erasure is still going on. The campaign's `erased_at` moves when it is over.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Campaign" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/recipients/search:
    post:
      tags: [Campaigns]
      operationId: searchRecipient
      summary: Find one person in all of the workspace's campaigns
      description: >-
        Numbers are compared as numbers, and addresses without case. The value is never stored or logged.
        One that is in more than 1,000 rows is refused. Viewers and read-only keys get 403 `totals_only`,
        as for a campaign's rows and links, unless the workspace has `viewers_see_recipients`.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Person" }
            example: { value: ada@example.com }
      responses:
        "200":
          description: All of the person's rows, from the newest campaign on.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/PersonRow" } }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/recipients/download:
    post:
      tags: [Campaigns]
      operationId: downloadRecipient
      summary: All that the campaigns hold of one person, as a sheet
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [value]
              properties:
                value: { type: string, description: One phone number or one e-mail address. }
                format: { type: string, enum: [csv, xlsx], default: csv }
            example: { value: ada@example.com }
      responses:
        "200":
          description: A fact on each row, of the kind `cell`, `message`, `link`, `earlier_link` or `click`.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/recipients/erase:
    post:
      tags: [Campaigns]
      operationId: eraseRecipient
      summary: Erase one person from all of the workspace's campaigns
      description: >-
        The rows that a search finds are blanked, their links and those links' history are deleted for good,
        and their clicks lose the address, agent and referrer. Totals stay.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Person" }
            example: { value: ada@example.com }
      responses:
        "200":
          description: The person has been erased.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ErasedRows" }
        "202":
          description: The erasure is still going on, or waits for a campaign that is running.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ErasedRows" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/rewrites:
    post:
      tags: [Campaigns]
      operationId: createRewrite
      summary: Find and replace in a group's destinations
      description: >-
        Every result is checked first, and if one is invalid nothing changes (422).
        Answers 409 while another job works on the group.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/RewriteKey"
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/RewriteRequest" }
      responses:
        "200":
          description: It is in force. A dry run changes and stores nothing, so it has no `id`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Campaigns]
      operationId: listRewrites
      summary: List a group's rewrites, newest first
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/JobLimit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RewriteList" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/rewrites/{rewrite}:
    get:
      tags: [Campaigns]
      operationId: getRewrite
      summary: The progress of a rewrite
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: rewrite, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The rewrite.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/groups/{id}/rewrites/{rewrite}/undo:
    post:
      tags: [Campaigns]
      operationId: undoRewrite
      summary: Undo a rewrite
      description: >-
        Links whose destinations have been edited since are left alone. Answers 409 while a later
        rewrite of the same links is in force.
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: rewrite, in: path, required: true, schema: { type: string } }
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      responses:
        "200":
          description: It is in force.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/rows:
    get:
      tags: [Campaigns]
      operationId: listCampaignRows
      summary: The uploaded rows and what became of each
      description: >-
        Answers 409 while the campaign is running.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - { name: failed, in: query, description: "Only the rows with an error.", schema: { type: boolean } }
        - { name: report, in: query, description: "Add each row's clicks and the state of its link.", schema: { type: boolean } }
        - { name: clicked, in: query, description: "Only the recipients who did, or did not, click.", schema: { type: boolean } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/JobRowPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/rewrites:
    post:
      tags: [Campaigns]
      operationId: createCampaignRewrite
      summary: Find and replace in the destinations of the links that a campaign made
      description: >-
        Every result is checked first, and if one is invalid nothing changes (422).
        Answers 409 while another job works on the same group.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/RewriteKey"
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/RewriteRequest" }
      responses:
        "200":
          description: It is in force. A dry run changes and stores nothing, so it has no `id`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Campaigns]
      operationId: listCampaignRewrites
      summary: List the rewrites that reach a campaign's links, newest first
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/JobLimit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RewriteList" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/rewrites/{rewrite}:
    get:
      tags: [Campaigns]
      operationId: getCampaignRewrite
      summary: The progress of a rewrite
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: rewrite, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The rewrite.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/campaigns/{id}/rewrites/{rewrite}/undo:
    post:
      tags: [Campaigns]
      operationId: undoCampaignRewrite
      summary: Undo a rewrite
      description: >-
        Links whose destinations have been edited since are left alone. Answers 409 while a later
        rewrite of the same links is in force, and for a rewrite of the whole group.
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: rewrite, in: path, required: true, schema: { type: string } }
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      responses:
        "200":
          description: It is in force.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/rows:
    get:
      tags: [Import and export]
      operationId: listImportRows
      summary: The uploaded rows and what became of each
      description: >-
        Answers 409 while the import is running.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - { name: failed, in: query, description: "Only the rows with an error.", schema: { type: boolean } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/JobRowPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/rewrites:
    post:
      tags: [Import and export]
      operationId: createImportRewrite
      summary: Find and replace in the destinations of the links that an import made
      description: >-
        Every result is checked first, and if one is invalid nothing changes (422).
        Answers 409 while another job works on the same group.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/RewriteKey"
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/RewriteRequest" }
      responses:
        "200":
          description: It is in force. A dry run changes and stores nothing, so it has no `id`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Import and export]
      operationId: listImportRewrites
      summary: List the rewrites that reach an import's links, newest first
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/JobLimit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RewriteList" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/rewrites/{rewrite}:
    get:
      tags: [Import and export]
      operationId: getImportRewrite
      summary: The progress of a rewrite
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: rewrite, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The rewrite.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/rewrites/{rewrite}/undo:
    post:
      tags: [Import and export]
      operationId: undoImportRewrite
      summary: Undo a rewrite
      description: >-
        Links whose destinations have been edited since are left alone. Answers 409 while a later
        rewrite of the same links is in force, and for a rewrite of the whole group.
      parameters:
        - $ref: "#/components/parameters/Id"
        - { name: rewrite, in: path, required: true, schema: { type: string } }
        - { name: wait, in: query, description: "With false, answer 202 at once.", schema: { type: boolean, default: true } }
      responses:
        "200":
          description: It is in force.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        "202":
          description: It is under way; poll it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rewrite" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/imports/{id}/run:
    post:
      tags: [Import and export]
      operationId: runImport
      summary: Import the rows of a dry run for real
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/IdempotencyKey"
        - { name: allow_unprotected, in: query, description: "As in the form of an import.", schema: { type: boolean } }
      responses:
        "202":
          description: A new import, with the options of the dry run, has started.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Import" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/export:
    get:
      tags: [Import and export]
      operationId: exportLinks
      summary: Export links in a form that imports back whole
      description: >-
        Password hashes are included for callers who may edit links.
      parameters:
        - { name: format, in: query, description: "csv unless given.", schema: { type: string, enum: [csv, xlsx] } }
        - { name: group, in: query, description: "The id of one group.", schema: { type: string } }
        - { name: q, in: query, description: "Part of the code, title or URL.", schema: { type: string } }
        - { name: tag, in: query, description: "A tag.", schema: { type: string } }
        - { name: domain, in: query, description: "A host.", schema: { type: string } }
        - { name: state, in: query, description: "A state, as in the list of links.", schema: { type: string } }
      responses:
        "200":
          description: The links.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/domains:
    get:
      tags: [Domains]
      operationId: listDomains
      summary: The domains that the workspace may use
      description: The default domain comes first. An administrator gets every domain.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Domains.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DomainPage" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Domains]
      operationId: createDomain
      summary: Add a short domain
      security: [{ adminKey: [] }, { session: [] }]
      description: >-
        Needs an administrator. Point the host's DNS at the redirect nodes. A domain is never
        deleted.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewDomain" }
            example: { host: DOMAIN_HOST }
      responses:
        "201":
          description: The domain.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Domain" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/domains/{host}:
    get:
      tags: [Domains]
      operationId: getDomain
      summary: One domain
      parameters:
        - $ref: "#/components/parameters/Host"
      responses:
        "200":
          description: The domain.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Domain" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Domains]
      operationId: updateDomain
      summary: Grant a domain, or set its redirects
      description: >-
        Needs an administrator. An owner of the workspace that holds the domain may set `root_url`
        and `not_found_url`.
      parameters:
        - $ref: "#/components/parameters/Host"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/DomainChange" }
            example: { root_url: "https://example.com/" }
      responses:
        "200":
          description: The domain.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Domain" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/domains/{host}/certificate:
    get:
      tags: [Domains]
      operationId: getCertificate
      summary: A domain's certificate, or why it has none
      description: After a failed order, any `PATCH` of the domain brings the next try forward to within a minute.
      parameters:
        - $ref: "#/components/parameters/Host"
      responses:
        "200":
          description: What the nodes last reported.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Certificate" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/domains/{host}/files:
    get:
      tags: [Domains]
      operationId: listDomainFiles
      summary: The files that a domain serves
      parameters:
        - $ref: "#/components/parameters/Host"
      responses:
        "200":
          description: All of them, by path.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DomainFilePage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/domains/{host}/files/{path}:
    put:
      tags: [Domains]
      operationId: putDomainFile
      summary: Serve a file on a domain, such as one that WeChat, Apple or Android asks for
      description: >-
        Stores the body, of any type and up to 128 KB. A type that a browser could run, such as HTML,
        becomes `text/plain`. Needs an administrator, or an owner of the workspace that holds the
        domain. A path that is a link's code gets 409.
      parameters:
        - $ref: "#/components/parameters/Host"
        - $ref: "#/components/parameters/FilePath"
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
            example: '{"applinks": {"details": []}}'
      responses:
        "200":
          description: The file.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DomainFile" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Domains]
      operationId: deleteDomainFile
      summary: Stop serving a file
      parameters:
        - $ref: "#/components/parameters/Host"
        - $ref: "#/components/parameters/FilePath"
      responses:
        "204": { description: The domain has no such file any more. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspaces:
    get:
      tags: [Workspaces]
      operationId: listWorkspaces
      summary: Your workspaces
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Workspaces, in the order in which you joined them."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/MembershipPage" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Workspaces]
      operationId: createWorkspace
      summary: Make a workspace that you own
      security: [{ adminKey: [] }, { session: [] }]
      description: "Needs an administrator, or any session where registration is open."
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/WorkspaceName" }
      responses:
        "201":
          description: The workspace.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Workspace" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace/scanners:
    get:
      tags: [Workspaces]
      operationId: getScannerPolicy
      summary: How the workspace tells mail scanners from people
      responses:
        "200":
          description: Its choices.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ScannerPolicy" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Workspaces]
      operationId: updateScannerPolicy
      summary: Turn the finding of scanners by their behaviour on or off
      description: Needs an owner. Clicks that are already counted stay as they are.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                detect: { type: boolean }
            example: { detect: true }
      responses:
        "200":
          description: Its choices.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ScannerPolicy" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/overrules:
    post:
      tags: [Workspaces]
      operationId: overruleScanners
      summary: Count a recipient's or a network's clicks as people's, however they behave
      description: Needs an editor. It holds for past and future clicks, and is safe to repeat. Give `code` or `network`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                code: { type: string, description: "A link, which stands for all the links of its recipient." }
                domain: { type: string, description: "The link's, if not the default." }
                network: { type: string, maxLength: 96, description: "A click's `network`. A workspace can trust 50." }
                people: { type: boolean, default: true, description: False takes an overrule back. }
            example: { network: Example Corp }
      responses:
        "204": { description: The clicks have been counted again. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/workspace:
    get:
      tags: [Workspaces]
      operationId: getWorkspace
      summary: The workspace in which you are acting
      responses:
        "200":
          description: The workspace.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Workspace" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Workspaces]
      operationId: renameWorkspace
      summary: Change the workspace's settings
      description: Needs an owner.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/WorkspaceChange" }
            example: { time_zone: Asia/Shanghai }
      responses:
        "200":
          description: The workspace.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Workspace" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/members:
    get:
      tags: [Workspaces]
      operationId: listMembers
      summary: The members of the workspace
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Members.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/MemberPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/members/{id}:
    patch:
      tags: [Workspaces]
      operationId: setMemberRole
      summary: Change a member's role
      security: [{ session: [] }, { adminKey: [] }]
      description: Needs an owner's session. A workspace always keeps one owner.
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/MemberChange" }
      responses:
        "200":
          description: The member.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Member" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Workspaces]
      operationId: removeMember
      summary: Remove a member, or leave
      security: [{ session: [] }, { adminKey: [] }]
      description: >-
        Needs an owner's session, or the member's own. It revokes the keys that the member made
        here.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/invitations:
    get:
      tags: [Workspaces]
      operationId: listInvitations
      summary: Open invitations
      security: [{ session: [] }, { adminKey: [] }]
      description: Needs an owner's session.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Invitations, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/InvitationPage" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Workspaces]
      operationId: createInvitation
      summary: Invite one person
      security: [{ session: [] }, { adminKey: [] }]
      description: >-
        Needs an owner's session. Pass `url` on yourself, or have it sent to `email`. It works once,
        for seven days.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewInvitation" }
      responses:
        "201":
          description: "The invitation, with `token` and `url`."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Invitation" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/invitations/{id}:
    delete:
      tags: [Workspaces]
      operationId: revokeInvitation
      summary: Withdraw an invitation
      security: [{ session: [] }, { adminKey: [] }]
      description: Needs an owner's session.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/audit:
    get:
      tags: [Workspaces]
      operationId: listAudit
      summary: Who changed what in the workspace
      description: Needs an owner.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Entries, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/conversions:
    get:
      tags: [Conversions]
      operationId: listConversions
      summary: Conversions
      parameters:
        - { name: code, in: query, description: Only those of this link., schema: { type: string } }
        - $ref: "#/components/parameters/Domain"
        - { name: group, in: query, description: Only those of this group., schema: { type: string } }
        - { name: event, in: query, description: Only this event., schema: { type: string } }
        - { name: external_id, in: query, description: Only those of this order., schema: { type: string } }
        - $ref: "#/components/parameters/StatsFrom"
        - $ref: "#/components/parameters/StatsTo"
        - $ref: "#/components/parameters/StatsZone"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Conversions, latest first."
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Conversion" } }
                  next_cursor: { type: string }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Conversions]
      operationId: createConversion
      summary: Record a conversion
      description: >-
        Give `click_id`, or else `code`. One `event` and `external_id` count once in a workspace,
        whichever link a repeat names, so it is safe to send again.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewConversion" }
            example: { code: LINK_CODE, event: purchase, external_id: A-1001, amount: "59.90", currency: CNY }
      responses:
        "200":
          description: A repeat. This is the first conversion, unchanged.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Conversion" }
        "201":
          description: Recorded.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Conversion" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/conversions/{id}:
    delete:
      tags: [Conversions]
      operationId: deleteConversion
      summary: Delete a conversion, as for a refund
      description: >-
        A later repeat does not bring it back, unless it has a new amount, as after a part refund.
        An amount from before a part refund is not new, and none is once a sheet of orders has taken it back whole.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/events:
    get:
      tags: [Events]
      operationId: listEvents
      summary: The event feed
      description: >-
        A reader who keeps `next_cursor` gets every event once. A cursor that may have missed some,
        after seven days or a restore, gets 409 `cursor_expired`.
      parameters:
        - { name: types, in: query, description: "Only these types, with commas between.", schema: { type: string } }
        - { name: since, in: query, description: "Where to start without a cursor; the oldest event unless given.", schema: { type: string, format: date-time } }
        - $ref: "#/components/parameters/Cursor"
        - { name: limit, in: query, description: "The most events. A page has fewer only at the end of the feed.", schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
      responses:
        "200":
          description: "Events, oldest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/FeedPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/webhooks:
    get:
      tags: [Events]
      operationId: listWebhooks
      summary: Webhooks
      description: Every route of webhooks needs an owner.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Webhooks, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/WebhookPage" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Events]
      operationId: createWebhook
      summary: Make a webhook
      description: >-
        It is sent the events from now on as `{"events": [...]}`, at least once, signed as the Standard
        Webhooks specification says. One that is made with an ordinary key stops when that key ends.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: { type: string, maxLength: 2048, description: "A public http or https address." }
                types: { type: array, items: { type: string }, description: "The types of events; all unless given." }
            example: { url: WEBHOOK_URL, types: [link.clicked] }
      responses:
        "201":
          description: "The webhook. Its `secret` is not shown again."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/webhooks/{id}:
    get:
      tags: [Events]
      operationId: getWebhook
      summary: A webhook and its latest deliveries
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The webhook.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Events]
      operationId: deleteWebhook
      summary: Delete a webhook
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/webhooks/{id}/rotate:
    post:
      tags: [Events]
      operationId: rotateWebhookSecret
      summary: Give a webhook a new secret
      description: For a day, requests are signed with the old secret too.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: "The webhook, with its new `secret`."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/webhooks/{id}/test:
    post:
      tags: [Events]
      operationId: testWebhook
      summary: Send a webhook a test
      description: "One event of the type `webhook.test`, which is not retried."
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: How the request went.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Delivery" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/webhooks/{id}/replay:
    post:
      tags: [Events]
      operationId: replayWebhook
      summary: Send a webhook its events again
      description: It starts at once, and passes over no event that is still waiting.
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [since]
              properties:
                since: { type: string, description: "An RFC 3339 time within the last seven days." }
            example: { since: REPLAY_TIME }
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/keys:
    get:
      tags: [Keys]
      operationId: listKeys
      summary: API keys
      security: [{ session: [] }, { adminKey: [] }]
      description: >-
        Needs a session. An owner gets all the keys of the workspace, and anyone else their own.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Keys, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/KeyPage" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Keys]
      operationId: createKey
      summary: Make an API key
      security: [{ session: [] }, { adminKey: [] }]
      description: >-
        Needs a session. The key acts in this workspace, with the role that you have there at the
        time of each call.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewKey" }
      responses:
        "201":
          description: "The key. Its secret, `key`, is never shown again."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Key" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/keys/{id}:
    delete:
      tags: [Keys]
      operationId: revokeKey
      summary: Revoke an API key
      security: [{ session: [] }, { adminKey: [] }]
      description: Needs a session. The key stops working at once on every node.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/setup:
    post:
      tags: [Accounts]
      operationId: setUp
      summary: Become the first administrator
      description: "`token` comes from the link that `hopline serve` prints."
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Signup" }
            example: { token: SETUP_TOKEN, name: ACCOUNT_NAME, password: ACCOUNT_PASSWORD }
      responses:
        "201":
          description: Signed in. The answer sets the session cookie.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SignedIn" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/join:
    post:
      tags: [Accounts]
      operationId: join
      summary: Make an account with an invitation
      description: "`token` comes from the invitation."
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Signup" }
            example: { token: INVITATION_TOKEN, name: ACCOUNT_NAME, password: ACCOUNT_PASSWORD }
      responses:
        "201":
          description: Signed in. The answer sets the session cookie.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SignedIn" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/register:
    post:
      tags: [Accounts]
      operationId: register
      summary: Make an account and a workspace
      description: "Needs `--open-registration`, and `captcha`."
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Signup" }
            example: { captcha: CAPTCHA_ANSWER, name: ACCOUNT_NAME, password: ACCOUNT_PASSWORD }
      responses:
        "201":
          description: Signed in. The answer sets the session cookie.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SignedIn" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/register/check:
    get:
      tags: [Accounts]
      operationId: checkName
      summary: Whether a name is free
      description: Needs `--open-registration`.
      security: []
      parameters:
        - { name: name, in: query, required: true, description: The name., schema: { type: string } }
      responses:
        "200":
          description: "The answer, as of now."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/NameCheck" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/captcha:
    get:
      tags: [Accounts]
      operationId: getCaptcha
      summary: A proof-of-work challenge
      description: >-
        Find the number, from 0 to `max_number`, for which the SHA-256 of `salt` followed by the
        number in decimal is `challenge` in hex. Add it to this object as `number`, and send the
        JSON in standard base64 as `captcha`. An answer works once, within ten minutes.
      security: []
      responses:
        "200":
          description: A challenge in ALTCHA's format.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Challenge" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/session:
    post:
      tags: [Accounts]
      operationId: signIn
      summary: Sign in
      description: >-
        After five failures for a name or from an address, it answers `captcha_required` until
        `captcha` is sent. With a second factor it answers `code_required` until `code` is sent.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Login" }
            example: { name: ACCOUNT_NAME, password: ACCOUNT_PASSWORD }
      responses:
        "201":
          description: Signed in. The answer sets the session cookie.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SignedIn" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [Accounts]
      operationId: signOut
      summary: Sign out
      security: [{ session: [] }]
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/account:
    get:
      tags: [Accounts]
      operationId: getAccount
      summary: Who you are
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Caller" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/password-resets:
    post:
      tags: [Accounts]
      operationId: requestPasswordReset
      summary: Ask for a reset link by mail
      security: []
      description: >-
        Needs `--smtp`. The answer is the same whether or not an account has the address. The link
        works once, for an hour.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ResetRequest" }
            example: { name: ada@example.com }
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/password-resets/use:
    post:
      tags: [Accounts]
      operationId: usePasswordReset
      summary: Choose a password with a reset link
      security: []
      description: >-
        It ends the account's sessions, and signs nobody in. A second factor stays. If the account
        had a password, it must connect single sign-on again.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ResetUse" }
            example: { token: RESET_TOKEN, new_password: NEW_PASSWORD }
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/account/second-factor:
    post:
      tags: [Accounts]
      operationId: startSecondFactor
      summary: Start to set up a second factor
      security: [{ session: [] }]
      description: >-
        Needs `current_password`. The secret counts once it is confirmed.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Proof" }
            example: { current_password: CURRENT_PASSWORD }
      responses:
        "200":
          description: What an authenticator app needs.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Authenticator" }
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/account/second-factor/confirm:
    post:
      tags: [Accounts]
      operationId: confirmSecondFactor
      summary: Turn your second factor on
      security: [{ session: [] }]
      description: >-
        Needs a `code` of the new secret. It ends your other sessions.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Proof" }
            example: { code: APP_CODE }
      responses:
        "200":
          description: Ten recovery codes. They are never shown again.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RecoveryCodes" }
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/account/second-factor/recovery-codes:
    post:
      tags: [Accounts]
      operationId: renewRecoveryCodes
      summary: Replace your recovery codes
      security: [{ session: [] }]
      description: >-
        The old ones stop working.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Proof" }
            example: { current_password: CURRENT_PASSWORD, code: APP_CODE }
      responses:
        "200":
          description: Ten recovery codes. They are never shown again.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RecoveryCodes" }
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/account/second-factor/remove:
    post:
      tags: [Accounts]
      operationId: removeOwnSecondFactor
      summary: Turn your second factor off
      security: [{ session: [] }]
      description: >-
        It ends your other sessions.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Proof" }
            example: { current_password: CURRENT_PASSWORD, code: APP_CODE }
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/account/delete:
    post:
      tags: [Accounts]
      operationId: deleteOwnAccount
      summary: Delete your account
      security: [{ session: [] }]
      description: >-
        Needs the password and code that you sign in with, if any. It is refused while you are the
        only owner of a workspace that has other members.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Proof" }
            example: { current_password: CURRENT_PASSWORD }
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/account/password:
    post:
      tags: [Accounts]
      operationId: changePassword
      summary: Change your password
      security: [{ session: [] }, { adminKey: [] }]
      description: "Needs a session. It ends your other sessions, and leaves your keys."
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/PasswordChange" }
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/account/invitations:
    post:
      tags: [Accounts]
      operationId: acceptInvitation
      summary: Accept an invitation with your account
      security: [{ session: [] }, { adminKey: [] }]
      description: Needs a session.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Token" }
            example: { token: INVITATION_TOKEN }
      responses:
        "200":
          description: "The invitation, now used."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Invitation" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/account/sessions:
    get:
      tags: [Accounts]
      operationId: listSessions
      summary: Where you are signed in
      security: [{ session: [] }, { adminKey: [] }]
      description: Needs a session.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Sessions, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SessionPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/account/sessions/{id}:
    delete:
      tags: [Accounts]
      operationId: revokeSession
      summary: End one of your sessions
      security: [{ session: [] }, { adminKey: [] }]
      description: Needs a session.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/accounts:
    get:
      tags: [Administration]
      operationId: listAccounts
      summary: All accounts
      parameters:
        - { name: q, in: query, description: Part of a name., schema: { type: string } }
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Accounts, oldest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AccountPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/accounts/{id}/reset-link:
    post:
      tags: [Administration]
      operationId: createResetLink
      summary: Make a link that resets an account's password
      description: >-
        It works once, for a day, and voids the account's earlier links. Only `HOPLINE_ADMIN_KEY`
        may do this for its own account or the first administrator.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "201":
          description: The link to pass on.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ResetLink" }
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/admin/accounts/{id}/second-factor:
    delete:
      tags: [Administration]
      operationId: removeSecondFactor
      summary: Remove an account's second factor
      description: >-
        It ends the account's sessions. Only `HOPLINE_ADMIN_KEY` may do this for its own account or
        the first administrator.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/admin/accounts/{id}:
    delete:
      tags: [Administration]
      operationId: deleteAccount
      summary: Delete an account
      description: >-
        Its links and its workspaces' keys stay. The audit log shows `#ID` for its name. You cannot
        delete yourself or the first administrator.
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Administration]
      operationId: updateAccount
      summary: Disable an account, or make it an administrator
      description: You cannot disable or demote yourself or the first administrator.
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccountChange" }
            example: { disabled: true }
      responses:
        "200":
          description: The account.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Account" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/status:
    get:
      tags: [Administration]
      operationId: getStatus
      summary: The state of every process
      description: "Each process reports every 5 seconds. Warnings, totals and hot links leave out the silent ones."
      responses:
        "200":
          description: What the status page shows.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/InstallationStatus" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/workspaces:
    get:
      tags: [Administration]
      operationId: listAllWorkspaces
      summary: All workspaces
      parameters:
        - { name: ownerless, in: query, description: Only those with no owner who can sign in., schema: { type: boolean } }
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Workspaces, oldest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/WorkspacePage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/workspaces/{id}/owner:
    post:
      tags: [Administration]
      operationId: setWorkspaceOwner
      summary: Give a workspace a new owner
      description: Answers 409 while it has an owner who can sign in.
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewOwner" }
      responses:
        "200":
          description: The owner.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Member" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/bans:
    get:
      tags: [Administration]
      operationId: listBans
      summary: Bans in force
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Bans, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BanPage" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Administration]
      operationId: createBan
      summary: Ban an address or a range
      description: "It stops redirects too, but never an administrator's key or session."
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewBan" }
      responses:
        "201":
          description: The ban.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Ban" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/bans/{id}:
    delete:
      tags: [Administration]
      operationId: deleteBan
      summary: Lift a ban
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/blocked-hosts:
    get:
      tags: [Administration]
      operationId: listBlockedHosts
      summary: Blocked destination hosts
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Hosts, in alphabetical order."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BlockedHostPage" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [Administration]
      operationId: blockHost
      summary: Block a host and its subdomains
      description: "New links to it are refused, and those that exist stop redirecting."
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewBlockedHost" }
            example: { host: BLOCKED_HOST }
      responses:
        "201":
          description: The host.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BlockedHost" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/blocked-hosts/{host}:
    delete:
      tags: [Administration]
      operationId: unblockHost
      summary: Unblock a host
      parameters:
        - $ref: "#/components/parameters/Host"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/blocked-links:
    get:
      tags: [Administration]
      operationId: listBlockedLinks
      summary: The links that administrators have blocked, in every workspace
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Links, the latest to be blocked first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BlockedLinkPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/admin/audit:
    get:
      tags: [Administration]
      operationId: listInstallationAudit
      summary: Sign-ins, and changes to accounts, domains, bans, and blocked hosts and links
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "Entries, newest first."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventPage" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/openapi.yaml:
    get:
      tags: [Reference]
      operationId: getOpenAPI
      summary: This description
      security: []
      responses:
        "200":
          description: OpenAPI 3.0.3.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
            application/yaml:
              schema: { type: string }
        default: { $ref: "#/components/responses/Problem" }
components:
  securitySchemes:
    key: { type: http, scheme: bearer }
    adminKey: { type: http, scheme: bearer, description: "HOPLINE_ADMIN_KEY, or a key that was made with `admin`." }
    session: { type: apiKey, in: cookie, name: hopline_session }
  parameters:
    Code:
      name: code
      in: path
      required: true
      description: The link's code, with %2F for each slash.
      schema: { type: string }
    Domain:
      name: domain
      in: query
      description: "The link's host, unless it is on the default domain."
      schema: { type: string }
    IfMatch:
      name: If-Match
      in: header
      description: The link's `ETag`. If the link has been changed since, the answer is 412 `version_conflict`.
      schema: { type: string }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        For at least 24 hours, a repeat gets the first answer, and the same key with another body
        gets 422.
      schema: { type: string, maxLength: 255 }
    Id:
      name: id
      in: path
      required: true
      description: The id.
      schema: { type: string }
    FilePath:
      name: path
      in: path
      required: true
      description: "Such as `MP_verify_abc.txt` or `.well-known/assetlinks.json`. Its slashes may be escaped."
      schema: { type: string, maxLength: 255 }
    Host:
      name: host
      in: path
      required: true
      description: "A host name, in Unicode or punycode."
      schema: { type: string }
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: { type: string }
    Limit:
      name: limit
      in: query
      description: The length of a page.
      schema: { type: integer, format: int64, minimum: 1, maximum: 1000 }
    StatsFrom:
      name: from
      in: query
      description: An RFC 3339 time, or a date in `tz`. Without it, the range starts at the first click.
      schema: { type: string }
    StatsTo:
      name: to
      in: query
      description: An RFC 3339 time, which is left out of the range, or a date in `tz`, which is included.
      schema: { type: string }
    StatsZone:
      name: tz
      in: query
      description: An IANA time zone; the workspace's unless given.
      schema: { type: string }
    StatsInterval:
      name: interval
      in: query
      description: The step of the series, which has at most 100,000 points.
      schema: { type: string, enum: [hour, day], default: day }
    StatsBots:
      name: bots
      in: query
      description: Count bots instead of people in the breakdowns.
      schema: { type: boolean, default: false }
    OnlyEvent:
      name: event
      in: query
      description: Count only the conversions of this event, such as `purchase`.
      schema: { type: string }
    StatsCompare:
      name: compare
      in: query
      description: Add `previous`, the totals of the period before `from`, up to the point that this one has reached.
      schema: { type: boolean, default: false }
    StatsLimit:
      name: limit
      in: query
      description: The length of each breakdown.
      schema: { type: integer, minimum: 1, maximum: 10000, default: 100 }
    TopLimit:
      name: limit
      in: query
      description: How many links to rank.
      schema: { type: integer, minimum: 1, maximum: 100, default: 10 }
    ClicksBot:
      name: bot
      in: query
      description: Only bots, or only people.
      schema: { type: boolean }
    ClicksOutcome:
      name: outcome
      in: query
      description: Only requests with this outcome.
      schema: { $ref: "#/components/schemas/Outcome" }
    ClicksCountry:
      name: country
      in: query
      description: Only requests from this ISO 3166 country.
      schema: { type: string }
    ClicksDevice:
      name: device
      in: query
      description: Only requests from this kind of device.
      schema: { type: string, enum: [phone, tablet, desktop, other] }
    ClicksReferrer:
      name: referrer
      in: query
      description: Only requests referred by this host, or with `(none)` by none.
      schema: { type: string }
    ClicksSite:
      name: site
      in: query
      description: Only requests referred by this site or a host below it.
      schema: { type: string }
    ClicksRegion:
      name: region
      in: query
      description: Only requests from this region.
      schema: { type: string }
    ClicksCity:
      name: city
      in: query
      description: Only requests from this city.
      schema: { type: string }
    ClicksNetwork:
      name: network
      in: query
      description: Only requests from the network of this name.
      schema: { type: string }
    ClicksBrowser:
      name: browser
      in: query
      description: Only requests from this browser or app.
      schema: { type: string }
    ClicksSystem:
      name: os
      in: query
      description: Only requests from this operating system.
      schema: { type: string }
    ClicksBotReason:
      name: bot_reason
      in: query
      description: Only requests from this kind of bot.
      schema: { type: string }
    ClicksLimit:
      name: limit
      in: query
      description: The length of a page.
      schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
    RewriteKey:
      name: Idempotency-Key
      in: header
      description: >-
        For at least 24 hours, a repeat starts nothing and gets the same rewrite as it now
        stands, and the same key with another body gets 422.
      schema: { type: string, maxLength: 255 }
    JobLimit:
      name: limit
      in: query
      description: The length of a page, which is cut to 200.
      schema: { type: integer, minimum: 1, maximum: 1000, default: 50 }
  responses:
    Problem:
      description: A refusal or a failure.
      headers:
        Retry-After:
          description: With 429 and 503, the seconds to wait.
          schema: { type: integer }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Stats:
      description: Totals, a series with no gaps, and breakdowns.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Stats" }
        text/csv:
          schema: { type: string }
    TopLinks:
      description: Links in order of people's clicks. Imported clicks count only with no `from` or `to`.
      content:
        application/json:
          schema:
            type: object
            required: [items, exact]
            properties:
              items: { type: array, items: { $ref: "#/components/schemas/TopLink" } }
              exact: { type: boolean, description: False if a link may be missing from the ranking. }
    Clicks:
      description: Requests, newest first, bots and refusals included.
      content:
        application/json:
          schema:
            type: object
            required: [items, next_cursor]
            properties:
              items: { type: array, items: { $ref: "#/components/schemas/Click" } }
              next_cursor: { type: string, description: Empty on the last page. }
        text/csv:
          schema: { type: string }
    CSV:
      description: >-
        What the address without `.csv` also gives for `format=csv`. An access log holds every
        matching row, not one page.
      content:
        application/octet-stream: { schema: { type: string, format: binary } }
        text/csv: {}
    LiveClicks:
      description: >-
        Server-sent events named `click`, each with a Click as its data. The stream ends after ten
        minutes. Connect again with the last `id` in the header `Last-Event-ID` to miss none.
      content:
        text/event-stream:
          schema: { type: string }
  schemas:
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: { type: string }
        status: { type: integer, format: int64 }
        code: { type: string, description: A stable name to match on. }
        detail: { type: string, description: "The cause, for people." }
        field: { type: string, description: "The input at fault, such as `rules[0].url`." }
    LinkSettings:
      type: object
      properties:
        url: { type: string, description: "The destination, of up to 8,192 bytes. It comes back as it was given." }
        title: { type: string, nullable: true, maxLength: 2048 }
        tags: { type: array, items: { type: string }, nullable: true, maxItems: 50 }
        forward_query: { type: boolean, nullable: true, description: Append the visitor's query to the destination. }
        click_id_param: { type: string, nullable: true, maxLength: 32, description: "A query parameter, such as `hl`, that carries a click id to the destination, for conversions." }
        redirect_status: { type: integer, format: int64, nullable: true, description: "302 (the default), 301, 307 or 308." }
        disabled: { type: boolean, nullable: true }
        starts_at: { type: string, format: date-time, nullable: true }
        expires_at: { type: string, format: date-time, nullable: true }
        fallback_url: { type: string, nullable: true, description: "Where the link leads once it is disabled, expired or used up." }
        max_clicks: { type: integer, format: int64, nullable: true, minimum: 1 }
        external_id: { type: string, nullable: true, maxLength: 255, description: "Your own name for the link, unique in the workspace until the link is purged." }
        metadata: { type: object, nullable: true, additionalProperties: true, description: "Any JSON object of up to 4,096 bytes. A change replaces all of it." }
        preview:
          type: object
          nullable: true
          description: The card that link-preview bots get as Open Graph tags. A change replaces all of it.
          properties:
            title: { type: string, maxLength: 200 }
            description: { type: string, maxLength: 1000 }
            image: { type: string, maxLength: 2048, description: An http or https URL. }
        password: { type: string, format: password, nullable: true, writeOnly: true }
        rules: { type: array, items: { $ref: "#/components/schemas/Rule" }, nullable: true, maxItems: 50, description: The first that matches wins. }
        variants: { type: array, items: { $ref: "#/components/schemas/Variant" }, nullable: true, maxItems: 20, description: Used when no rule matches. A visitor keeps their variant. }
    NewLink:
      allOf:
        - $ref: "#/components/schemas/LinkSettings"
        - type: object
          required: [url]
          properties:
            url: { type: string }
            code: { type: string, description: "A code of your own, of up to 255 bytes." }
            domain: { type: string, description: A host; the default domain if absent. }
            group: { type: string, description: The id of a group; the workspace's default group if absent. }
            reuse: { type: boolean, description: "Return the live link with the same group, domain, URL and options, if one was made with `reuse`." }
    Link:
      allOf:
        - $ref: "#/components/schemas/LinkSettings"
        - type: object
          required: [short_url, url, code, domain, group, has_password, state, uses, version, created_at, updated_at, clicks, bot_clicks]
          properties:
            short_url: { type: string }
            url: { type: string }
            code: { type: string }
            domain: { type: string }
            group: { type: string }
            has_password: { type: boolean }
            state: { $ref: "#/components/schemas/LinkState" }
            uses: { type: integer, format: int64, description: How much of `max_clicks` is spent. }
            version: { type: integer, format: int64, description: 1 until the first change. }
            created_at: { type: string, format: date-time }
            updated_at: { type: string, format: date-time, nullable: true }
            clicks: { type: integer, format: int64, description: People sent to the destination. }
            bot_clicks: { type: integer, format: int64, description: "Bots, prefetches and HEAD requests." }
    LinkPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Link" } }
        next_cursor: { type: string, description: Empty on the last page. }
    LinkState:
      type: string
      enum: [active, scheduled, disabled, expired, used_up, blocked, deleted]
    Rule:
      type: object
      required: [when, url]
      properties:
        id:
          type: integer
          minimum: 1
          maximum: 32767
          description: >-
            What its clicks are counted under; always in an answer, and never given to another rule of
            the link. Send it back to change the rule and keep its results. A rule with no id, or one
            that the link does not have, takes over that of a rule with the same condition, or else gets a new one.
        when: { $ref: "#/components/schemas/Condition" }
        url: { type: string }
    Condition:
      type: object
      description: Each list that is given must hold the visitor's value.
      properties:
        device: { type: array, items: { type: string }, description: "phone, tablet, desktop or other." }
        os: { type: array, items: { type: string }, description: Such as ios or android. }
        app: { type: array, items: { type: string }, description: Such as wechat or alipay. }
        country: { type: array, items: { type: string }, description: ISO 3166 codes. }
        language: { type: array, items: { type: string }, description: "Such as zh, which also accepts zh-CN." }
    Variant:
      type: object
      required: [url, weight]
      properties:
        id:
          type: integer
          minimum: 1
          maximum: 32767
          description: As in a rule. A variant with no id takes over that of a variant with the same URL.
        url: { type: string }
        weight: { type: integer, format: int64, minimum: 1, maximum: 1000000 }
    Batch:
      type: object
      required: [links]
      properties:
        links: { type: array, items: { $ref: "#/components/schemas/NewLink" }, maxItems: 10000 }
    BatchResults:
      type: object
      required: [results]
      properties:
        results: { type: array, items: { $ref: "#/components/schemas/BatchResult" } }
    BatchResult:
      type: object
      description: Either `link` or `error`.
      properties:
        link: { $ref: "#/components/schemas/Link" }
        reused: { type: boolean }
        error: { $ref: "#/components/schemas/Problem" }
    Revision:
      allOf:
        - $ref: "#/components/schemas/LinkSettings"
        - type: object
          required: [version, has_password, action, changed_at, changed_by]
          properties:
            version: { type: integer, format: int64, description: The version that had these settings. }
            has_password: { type: boolean }
            action: { type: string, description: The change that ended it. }
            changed_at: { type: string, format: date-time }
            changed_by: { type: string, nullable: true, description: An account. }
    RevisionPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Revision" } }
        next_cursor: { type: string, description: Empty on the last page. }
    Revert:
      type: object
      required: [version]
      properties:
        version: { type: integer, format: int64 }
    LongURL:
      type: object
      required: [long_url]
      properties:
        long_url: { type: string }
    ShortURL:
      type: object
      required: [short_url]
      properties:
        short_url: { type: string }
    CodeStrategy:
      type: string
      enum: [snowflake, random, hash, counter]
    NewGroup:
      type: object
      required: [name]
      properties:
        name: { type: string, maxLength: 200 }
        code_strategy: { $ref: "#/components/schemas/CodeStrategy" }
        code_length: { type: integer, format: int64, maximum: 64 }
    GroupChange:
      type: object
      properties:
        name: { type: string, maxLength: 200 }
        code_strategy: { $ref: "#/components/schemas/CodeStrategy" }
        code_length: { type: integer, format: int64, maximum: 64 }
        archived: { type: boolean, description: An archived group takes no new links. Its links go on working. }
    Group:
      type: object
      required: [id, name, code_strategy, code_length, archived, created_at]
      properties:
        id: { type: string }
        name: { type: string }
        code_strategy: { $ref: "#/components/schemas/CodeStrategy" }
        code_length: { type: integer, format: int64 }
        archived: { type: boolean }
        created_at: { type: string, format: date-time }
    GroupPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Group" } }
        next_cursor: { type: string, description: Empty on the last page. }
    Tag:
      type: object
      required: [name, links]
      properties:
        name: { type: string }
        links: { type: integer, format: int64 }
    TagPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Tag" } }
        next_cursor: { type: string, description: Empty on the last page. }
    TagName:
      type: object
      required: [name]
      properties:
        name: { type: string, maxLength: 100 }
    Changed:
      type: object
      required: [changed]
      properties:
        changed: { type: integer, format: int64, description: The number of links. }
    ClickTotals:
      type: object
      required: [clicks, bot_clicks, visitors]
      properties:
        clicks: { type: integer, format: int64, description: People sent to the destination. }
        bot_clicks: { type: integer, format: int64, description: "Bots, prefetches and HEAD requests." }
        visitors: { type: integer, format: int64, description: "People, each counted once a day." }
    NewConversion:
      type: object
      required: [external_id]
      properties:
        click_id: { type: string, description: As the destination received it. }
        code: { type: string, description: "A link's code, in place of a click id." }
        domain: { type: string, description: "That link's host, unless it is on the default domain." }
        event: { type: string, maxLength: 64, default: purchase, description: It is kept in lower case. }
        external_id: { type: string, maxLength: 128, description: "Your own id for it, such as the order's number." }
        amount: { type: string, description: "A decimal with no more places than its currency has, of at most 12 digits with those." }
        currency: { type: string, description: An ISO 4217 code. An amount needs one. }
        at: { type: string, format: date-time, description: When it happened; now unless given. }
    Conversion:
      type: object
      required: [id, event, external_id, at, created_at, code, domain, short_url, group]
      properties:
        id: { type: string }
        event: { type: string }
        external_id: { type: string, description: Empty once its recipient has been erased. }
        amount: { type: string }
        currency: { type: string }
        at: { type: string, format: date-time }
        created_at: { type: string, format: date-time }
        clicked_at: { type: string, format: date-time, description: There if a click id was given. }
        code: { type: string }
        domain: { type: string }
        short_url: { type: string }
        group: { type: string }
        campaign: { type: string, description: The campaign that made the link. }
        variant: { type: integer, description: The id of the link's variant that the click was sent to. }
        deleted: { type: boolean, description: In the answer to a repeat of one that was deleted. It does not count. }
        purged: { type: boolean, description: The link was deleted for good. }
        hidden: { type: boolean, description: "The link is a recipient's, and its name is empty for you. If you may see only totals, so is `external_id`." }
    Revenue:
      type: array
      description: A sum for each currency, in the order of their codes.
      items:
        type: object
        required: [currency, amount]
        properties:
          currency: { type: string }
          amount: { type: string, description: "A decimal in the currency's usual places, such as 59.90." }
    Sales:
      type: object
      description: Conversions by their `at`. A filtered report has those whose clicks pass the filter. A rule has neither field.
      properties:
        conversions: { type: integer, format: int64 }
        revenue: { $ref: "#/components/schemas/Revenue" }
    EventSales:
      type: array
      description: The conversions of up to 20 events, `purchase` first and then the commonest.
      items:
        type: object
        required: [event, conversions, revenue]
        properties:
          event: { type: string }
          conversions: { type: integer, format: int64 }
          revenue: { $ref: "#/components/schemas/Revenue" }
    Stats:
      allOf:
        - $ref: "#/components/schemas/ClickTotals"
        - $ref: "#/components/schemas/Sales"
        - type: object
          required: [from, to, tz, interval, series, breakdowns, undated_clicks, exact]
          properties:
            from: { type: string, format: date-time }
            to: { type: string, format: date-time }
            tz: { type: string }
            interval: { type: string, enum: [hour, day] }
            previous: { $ref: "#/components/schemas/ClickTotals" }
            events: { $ref: "#/components/schemas/EventSales" }
            previous_sales: { $ref: "#/components/schemas/Sales" }
            previous_from: { type: string, format: date-time }
            previous_to: { type: string, format: date-time }
            series:
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/ClickTotals"
                  - $ref: "#/components/schemas/Sales"
                  - type: object
                    required: [start]
                    properties:
                      start: { type: string, format: date-time }
            breakdowns:
              type: object
              description: A click with no known value is left out of that breakdown.
              required: [country, region, city, network, site, referrer, browser, os, device, bot_reason]
              properties:
                country: { $ref: "#/components/schemas/Breakdown" }
                region: { $ref: "#/components/schemas/Breakdown" }
                city: { $ref: "#/components/schemas/Breakdown" }
                network: { $ref: "#/components/schemas/Breakdown" }
                site: { $ref: "#/components/schemas/Breakdown" }
                referrer: { $ref: "#/components/schemas/Breakdown" }
                browser: { $ref: "#/components/schemas/Breakdown" }
                os: { $ref: "#/components/schemas/Breakdown" }
                device: { $ref: "#/components/schemas/Breakdown" }
                bot_reason: { $ref: "#/components/schemas/Breakdown" }
            variants: { $ref: "#/components/schemas/ChoiceResults" }
            rules: { $ref: "#/components/schemas/ChoiceResults" }
            undated_clicks:
              type: integer
              format: int64
              description: The part of a link's all-time clicks that is in no series or breakdown.
            exact: { type: boolean, description: "False if the answer needed log rows that have expired, values that stored totals do not name, or more than a filter reads." }
            counted_from: { type: string, format: date-time, description: Given when a filtered report leaves out clicks from before this time. }
            notes:
              type: array
              items:
                type: object
                required: [code, detail]
                properties:
                  code: { type: string, enum: [no_location, undated_clicks, rows_expired, visitor_zone, partial, no_comparison, rare_values] }
                  detail: { type: string }
    Breakdown:
      type: array
      items:
        type: object
        required: [value, clicks]
        properties:
          value: { type: string }
          country: { type: string, description: The country of a region or city. }
          clicks: { type: integer, format: int64 }
    ChoiceResults:
      type: array
      description: A link's variants or rules in their order, and then those removed ones that have clicks.
      items:
        allOf:
          - $ref: "#/components/schemas/ClickTotals"
          - $ref: "#/components/schemas/Sales"
          - type: object
            required: [id, number]
            properties:
              id: { type: integer }
              number: { type: integer, minimum: 1, description: Its place in this list. }
              removed: { type: boolean }
              when: { $ref: "#/components/schemas/Condition" }
              url: { type: string }
              weight: { type: integer }
    TopLink:
      type: object
      required: [code, domain, short_url, group, url, clicks, bot_clicks]
      properties:
        purged: { type: boolean, description: The link was deleted for good. }
        code: { type: string }
        domain: { type: string }
        short_url: { type: string }
        group: { type: string }
        url: { type: string }
        title: { type: string }
        clicks: { type: integer, format: int64 }
        bot_clicks: { type: integer, format: int64 }
        conversions: { type: integer, format: int64, description: "Of the period, and of the clicks that pass the filter." }
        revenue: { $ref: "#/components/schemas/Revenue" }
    Outcome:
      type: string
      enum: [redirected, fallback, disabled, expired, used_up, deleted, not_started, password_asked, password_wrong, previewed, blocked, unknown]
    FeedEvent:
      type: object
      required: [id, type, at, workspace, data]
      properties:
        id: { type: string }
        type: { type: string, description: "Such as `link.clicked`. More types may be added." }
        at: { type: string, format: date-time, description: When it was stored. }
        workspace: { type: string }
        data: { type: object, additionalProperties: true, description: "For a click, a Click with its link's `campaign`, `external_id` and `metadata`." }
    FeedPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/FeedEvent" } }
        next_cursor: { type: string, description: "Never empty. Keep it, and ask again later." }
    Webhook:
      type: object
      required: [id, url, types, created_at, delivered, lag_seconds, retry_at, deliveries]
      properties:
        id: { type: string }
        url: { type: string }
        types: { type: array, items: { type: string }, description: Empty for all. }
        secret: { type: string, description: Only when it is new. }
        created_at: { type: string, format: date-time }
        delivered: { type: integer, format: int64, description: How many events have been accepted. }
        lag_seconds: { type: integer, format: int64, description: The age of the oldest event that waits. }
        retry_at: { type: string, format: date-time, nullable: true, description: Null unless the last request failed. }
        last_gap_at: { type: string, format: date-time, nullable: true, description: "When it was last found to have missed events, which had expired or were lost in a restore." }
        last_error: { $ref: "#/components/schemas/Delivery" }
        deliveries: { type: array, items: { $ref: "#/components/schemas/Delivery" }, description: "The last 20, newest first." }
    WebhookPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Webhook" } }
        next_cursor: { type: string, description: Empty on the last page. }
    Delivery:
      type: object
      required: [at, ok, events, duration_seconds]
      properties:
        at: { type: string, format: date-time }
        ok: { type: boolean }
        events: { type: integer }
        duration_seconds: { type: number }
        status: { type: integer, description: "The receiver's, if it answered." }
        failure: { type: string, enum: [refused, timeout, unreachable, address_not_allowed, key_ended, gap] }
        detail: { type: string }
    ScannerPolicy:
      type: object
      required: [detect, trusted_networks]
      properties:
        detect: { type: boolean, description: Scanners are found by their behaviour too. }
        trusted_networks: { type: array, items: { type: string } }
    Click:
      type: object
      required: [at, code, domain, short_url, group, outcome, bot, bot_reason, ip, visitor, user_agent, referrer, country, region, city, browser, os, device]
      properties:
        at: { type: string, format: date-time }
        code: { type: string }
        domain: { type: string }
        short_url: { type: string }
        group: { type: string }
        id: { type: string, description: The same in the log and in every event about the click. }
        outcome: { $ref: "#/components/schemas/Outcome" }
        bot: { type: boolean }
        bot_reason: { type: string, description: Empty for a person. }
        bot_signals:
          type: array
          description: What was noticed of its behaviour, and what outweighed that. A person's click may have some.
          items: { type: string, enum: [network, stale_browser, missing_headers, many_recipients, burst, trap, near_trap, head_first, converted, overruled, trusted_network] }
        ip: { type: string, description: Truncated unless the operator chose otherwise. }
        visitor: { type: string, description: The same for one person within a group and a day. }
        hidden: { type: boolean, description: "The link is a recipient's, and you may see only totals. Its name, `ip`, `visitor`, `user_agent` and `referrer` are empty." }
        user_agent: { type: string }
        referrer: { type: string }
        country: { type: string }
        region: { type: string }
        city: { type: string }
        network: { type: string, description: "The name of the autonomous system, or a carrier." }
        browser: { type: string }
        os: { type: string }
        device: { type: string }
        site: { type: string, description: The registered domain of the referrer. }
        rule: { type: integer, description: The id of the rule taken. }
        variant: { type: integer, description: The id of the variant taken. }
        purged: { type: boolean, description: The link was deleted for good. }
    SheetForm:
      type: object
      required: [file]
      properties:
        file: { type: string, format: binary, description: "CSV or XLSX." }
        name: { type: string, description: "The file's name unless given." }
        group: { type: string, description: "The id of an existing group to put the links in." }
        domain: { type: string, description: "The host of every link." }
        url_column: { type: string, description: "A header, a letter or a number from 1. The other columns also take 'none'." }
        code_column: { type: string }
        title_column: { type: string }
        tags_column: { type: string }
        expires_column: { type: string }
        external_id_column: { type: string, description: "In a campaign, the main link's. A campaign never takes it, or metadata, from a column unasked." }
        metadata_column: { type: string, description: "Each cell is a JSON object." }
        sheet: { type: string, description: "The name of a worksheet." }
        header_row: { type: string, description: "A row number, or 'none'." }
        encoding: { type: string, description: "Of a text file that is not UTF-8 and has no byte-order mark, such as gb18030, big5 or windows-1252. Without it such a file gets encoding_needed." }
        delimiter: { type: string, description: "One character, 'tab' or 'none'." }
        tz: { type: string, description: "The IANA time zone of dates that name none; the workspace's unless given." }
        date_order: { type: string, enum: [dmy, mdy] }
    CampaignForm:
      allOf:
        - $ref: "#/components/schemas/SheetForm"
        - type: object
          properties:
            template: { type: string, description: "Makes each destination from its row, as in https://example.com/o?u={phone}." }
            utm_source: { type: string }
            utm_medium: { type: string }
            utm_campaign: { type: string }
            utm_term: { type: string }
            utm_content: { type: string }
            link: { type: array, maxItems: 20, items: { type: string }, description: "NAME=TEMPLATE, repeated: a link of that name for every row, in place of template and url_column. A template that is one placeholder takes that cell as a whole URL. The first that is not the opt-out is the main link." }
            opt_out: { type: string, description: "The name of the link by which a recipient opts out. It takes no option that could stop or divert it, and does not count as a click." }
            trap: { type: string, description: "The name of a link that the e-mail hides from people. Whoever opens it is a scanner." }
            bare_code: { type: boolean, description: "Add `code`, or `code_NAME` for each link, to the sheet." }
            message: { type: string, description: "Text with {HEADER}, {HEADER|default}, {link} or {link:NAME}, and {code} or {code:NAME}. Adds `message`, `sms_length` and `sms_parts` to the sheet." }
            sms_rules: { type: string, enum: [gsm, china], description: "How parts are counted; gsm unless given." }
            bare_links: { type: boolean, description: "Leave https:// out of the message." }
            unique: { type: string, description: "A column. A row that repeats an earlier row's value fails, naming that row." }
            variants: { type: string, description: "A JSON list of {name, url, weight}. Each row draws one as the destination of its main link. `url` is a template, or empty for the link's own." }
            rules: { type: string, description: "The main link's rules, as the JSON list that a link has. Their URLs are templates." }
            starts_at: { type: string, description: "A date, or a date and time, in tz unless it names a zone." }
            expires_at: { type: string, description: "As starts_at; a bare day lasts until its end. A row's own expiry comes first." }
            max_clicks: { type: integer, description: "Of each link." }
            fallback_url: { type: string, description: "A template." }
            preview: { type: string, description: "Every link's card, as the JSON object that a link has. It takes no placeholders." }
            forward_query: { type: boolean }
            click_id_param: { type: string, description: "A query parameter that carries a click id to each destination but the opt-out." }
            redirect_status: { type: integer, enum: [301, 302, 307, 308] }
            title: { type: string, description: "Of every link whose row has none." }
            tags: { type: string, description: "Of every link, with commas between." }
            metadata: { type: string, description: "A JSON object, for every link whose row has none." }
            code_strategy: { type: string, enum: [snowflake, random, hash, counter], description: "Of the new group." }
            code_length: { type: integer, description: "Of the new group." }
    ImportForm:
      allOf:
        - $ref: "#/components/schemas/SheetForm"
        - type: object
          properties:
            dry_run: { type: boolean, description: "Report what would happen, and change nothing." }
            allow_unprotected: { type: boolean, description: "Import a file that may lack some links' passwords, expiry or limits. Without it such a file gets 422 `may_be_unprotected`." }
            short_url_column: { type: string }
            aliases_column: { type: string }
            domain_column: { type: string }
            created_column: { type: string }
            clicks_column: { type: string }
            bot_clicks_column: { type: string }
            status_column: { type: string }
            password_column: { type: string }
    SheetColumn:
      type: object
      required: [letter, header]
      properties:
        letter: { type: string }
        header: { type: string }
        field: { type: string, description: "What the column is read as, such as url; absent if it is only carried along." }
    SheetPreviewRow:
      type: object
      required: [number, cells]
      properties:
        number: { type: integer }
        cells: { type: array, items: { type: string } }
        url: { type: string, description: "The main link's destination, in the first variant." }
        urls: { type: object, additionalProperties: { type: string }, description: "The destinations of named links." }
        error: { type: string }
        message: { type: string, description: "With made-up codes of the right length." }
        sms_length: { type: integer }
        sms_parts: { type: integer }
        sms_encoding: { type: string, enum: [GSM-7, UCS-2] }
    MessageCosts:
      type: object
      description: What the messages of the whole file would cost. Rows that would fail are left out.
      required: [sms_rules, rows, parts, by_parts, longest, ucs2_rows, ucs2_characters, savings, warnings]
      properties:
        sms_rules: { type: string, enum: [gsm, china] }
        rows: { type: integer }
        parts: { type: integer, description: "Of all rows together." }
        by_parts: { type: array, items: { type: object, properties: { parts: { type: integer }, rows: { type: integer } } } }
        longest:
          type: array
          description: The five with the most parts, and then the greatest length.
          items:
            type: object
            properties:
              row: { type: integer }
              message: { type: string }
              sms_length: { type: integer }
              sms_parts: { type: integer }
              sms_encoding: { type: string, enum: [GSM-7, UCS-2] }
        ucs2_rows: { type: integer, description: "Rows that a character outside GSM-7 makes UCS-2. 0 under `china`." }
        ucs2_characters:
          type: array
          description: The eight such characters that are in the most rows.
          items:
            type: object
            properties:
              character: { type: string }
              code_point: { type: string }
              column: { type: string, description: "Where it was first seen; absent for the message's own text." }
              first_row: { type: integer }
              rows: { type: integer }
        savings:
          type: array
          description: Changes that would save parts, the best first. They do not add up.
          items:
            type: object
            properties:
              kind: { type: string, enum: [plain_text, bare_links, shorter_code, bare_links_and_shorter_code, other_domain, shorter_domain, shorter_text] }
              detail: { type: string }
              length: { type: integer, description: "Of the code or the domain, or what to cut from the text." }
              options: { type: object, additionalProperties: { type: string }, description: "The form fields that make the change, if any do." }
              rows: { type: integer, description: "Rows that would take fewer parts." }
              parts: { type: integer, description: "Parts saved." }
        warnings:
          type: array
          items:
            type: object
            properties:
              code: { type: string, enum: [no_signature, no_opt_out_phrase, stray_brackets, link_unused, link_touches_text] }
              detail: { type: string }
              rows: { type: integer }
    SheetPreview:
      type: object
      required: [format, header_row, columns, rows]
      properties:
        format: { type: string, enum: [csv, xlsx] }
        sheet: { type: string }
        sheets: { type: array, items: { type: string } }
        header_row: { type: integer, description: "0 if there is no header." }
        columns: { type: array, items: { $ref: "#/components/schemas/SheetColumn" } }
        rows: { type: array, items: { $ref: "#/components/schemas/SheetPreviewRow" } }
        title_rows: { type: integer, description: "Filled rows above the list, other than the header. They get no link." }
        message: { $ref: "#/components/schemas/MessageCosts" }
        failures:
          type: object
          description: With `message` or `unique`, the rows of the whole file that would get no link. Codes that are taken are not foreseen.
          properties:
            rows: { type: integer }
            repeats: { type: integer, description: "Those of them that repeat an earlier row." }
            samples: { type: array, items: { type: string }, description: "The first five errors." }
        link_offer:
          type: object
          description: If the message holds plain URLs, the options that make named links of them, in place of `template` or `url_column`.
          properties:
            urls: { type: array, items: { type: string } }
            message: { type: string }
            links: { type: array, items: { type: object, properties: { name: { type: string }, template: { type: string } } } }
            opt_out: { type: string }
        odd_cells:
          type: array
          description: For each column of phone numbers, the cells in the whole file that are unlike the rest.
          items:
            type: object
            required: [letter, header, count, samples]
            properties:
              letter: { type: string }
              header: { type: string }
              count: { type: integer }
              samples: { type: array, items: { type: object, properties: { row: { type: integer }, value: { type: string } } }, description: "The first five." }
        questions:
          type: array
          description: Columns that may be options or just data. Set each one's option to the column, or to 'none'.
          items:
            type: object
            required: [option, letter, header]
            properties:
              option: { type: string }
              letter: { type: string }
              header: { type: string }
        problem: { type: object, properties: { code: { type: string }, field: { type: string }, detail: { type: string } }, description: "The choice that is yet to be made, if any." }
    SheetJob:
      type: object
      required: [id, group, name, state, rows, created, failed, error, columns, created_at]
      properties:
        id: { type: string }
        group: { type: string }
        name: { type: string }
        file_name: { type: string }
        state: { type: string, enum: [running, done, failed] }
        rows: { type: integer, description: "Rows that ask for a link." }
        created: { type: integer, description: "Rows that got their links." }
        failed: { type: integer, description: "Rows with an error." }
        error: { type: string, description: "Why the job failed, or empty." }
        sheet: { type: string, description: "The worksheet that was read." }
        header_row: { type: integer, description: "0 if there is no header." }
        title_rows: { type: integer, description: "Filled rows above the list, other than the header. They get no link." }
        columns: { type: array, items: { $ref: "#/components/schemas/SheetColumn" } }
        created_at: { type: string, format: date-time }
        finished_at: { type: string, format: date-time, nullable: true }
    Campaign:
      allOf:
        - $ref: "#/components/schemas/SheetJob"
        - type: object
          properties:
            erased_at: { type: string, format: date-time, nullable: true }
            links: { type: array, items: { type: object, required: [name, template], properties: { name: { type: string }, template: { type: string } } }, description: "Absent if each row has one link with no name." }
            opt_out: { type: string }
            trap: { type: string }
            follows:
              type: object
              description: Where a follow-up came from.
              required: [campaign, name, who, wave]
              properties:
                campaign: { type: string, description: "It may since have been deleted." }
                name: { type: string }
                who: { type: string, enum: [not_clicked, clicked, not_converted] }
                wave: { type: integer, description: "2 for a follow-up of an upload, and so on." }
            variants: { type: array, items: { type: object, required: [name, url, weight], properties: { name: { type: string }, url: { type: string }, weight: { type: integer } } } }
            message: { type: string, description: "With its placeholders." }
            sms_rules: { type: string, enum: [gsm, china] }
            bare_links: { type: boolean }
            bare_code: { type: boolean }
            unique: { type: string }
    Import:
      allOf:
        - $ref: "#/components/schemas/SheetJob"
        - type: object
          required: [dry_run, existing, conflicts, new_domains]
          properties:
            dry_run: { type: boolean }
            existing: { type: integer, description: "Rows whose links were there already." }
            conflicts: { type: integer, description: "Failed rows with a code that leads somewhere else." }
            new_domains: { type: array, items: { type: string }, description: "Domains that were added, or would be." }
            base_path: { type: string, description: "The folder that every code of a Shlink export starts with. Each link is made with it, and without." }
            may_be_unprotected: { type: boolean, description: "The file needs `allow_unprotected`." }
    JobRow:
      type: object
      required: [number, cells, outcome, short_urls, errors]
      properties:
        number: { type: integer, description: "As a spreadsheet numbers the row." }
        cells: { type: array, items: { type: string } }
        outcome: { type: string, enum: [made, would_be_made, partly_made, would_be_partly_made, already_here, failed, not_reached] }
        short_urls: { type: array, items: { type: string } }
        errors: { type: array, items: { $ref: "#/components/schemas/RowError" } }
        links:
          type: array
          description: The row's named links. The row's own counts leave out the opt-out.
          items:
            type: object
            required: [name, short_url, code]
            properties:
              name: { type: string }
              short_url: { type: string }
              code: { type: string }
              clicks: { type: integer }
        variant: { type: string }
        message: { type: string }
        sms_length: { type: integer }
        sms_parts: { type: integer }
        opted_out: { type: boolean, description: "A person opened the opt-out link. Such a row is in neither list of `clicked`." }
        conversions: { type: integer }
        revenue: { $ref: "#/components/schemas/Revenue" }
        link_state: { $ref: "#/components/schemas/LinkState" }
        clicks: { type: integer }
        bot_clicks: { type: integer }
        first_click: { type: string, format: date-time, nullable: true }
        last_click: { type: string, format: date-time, nullable: true }
    RowError:
      type: object
      required: [code, detail]
      properties:
        code: { type: string, description: "Empty if only the sentence was stored." }
        detail: { type: string }
        column: { type: string, description: "The header, or else the letter, of the cell at fault." }
        value: { type: string, description: "The start of that cell." }
    JobRowPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/JobRow" } }
        next_cursor: { type: string, description: Empty on the last page. }
    CampaignTally:
      type: object
      required: [recipients, clicked, click_rate, clicks, converted, converted_without_click, conversions, revenue]
      properties:
        converted: { type: integer, description: "Recipients with a conversion." }
        converted_without_click: { type: integer, description: "Those of them who are not in `clicked`." }
        conversions: { type: integer }
        revenue: { $ref: "#/components/schemas/Revenue" }
        recipients: { type: integer, description: "Rows that got their links." }
        clicked: { type: integer, description: "Those of whose links a person opened any, other than the opt-out." }
        click_rate: { type: number, description: "`clicked` over `recipients`, to four places." }
        clicks: { type: integer }
    CampaignReach:
      allOf:
        - $ref: "#/components/schemas/CampaignTally"
        - type: object
          required: [opted_out, first_click, curve]
          properties:
            events: { $ref: "#/components/schemas/EventSales" }
            opted_out: { type: integer, description: "Rows whose opt-out link a person opened." }
            scanner_only: { type: integer, description: "Rows of whose links a scanner opened any, and a person none." }
            first_click: { type: string, format: date-time, nullable: true }
            curve:
              type: array
              description: How many had clicked within so many hours of the first click, for each hour in which that grew.
              items: { type: object, required: [hours, clicked], properties: { hours: { type: integer }, clicked: { type: integer } } }
    CampaignResults:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/CampaignTally"
              - type: object
                required: [value]
                properties:
                  value: { type: string, description: "A cell, or the name of a link or variant." }
                  opt_out: { type: boolean, description: "This is the opt-out link, and `clicked` counts who opened it." }
                  other_values: { type: integer, description: "On a last item, `(other)`: how many values it sums up." }
    OrdersForm:
      type: object
      required: [file, match, id_column]
      properties:
        file: { type: string, format: binary, description: "CSV or XLSX, with a row for each order." }
        match: { type: string, example: A, description: "The campaign's column that the orders have too: a header, a letter or a number from 1." }
        match_column: { type: string, description: "That column of the orders, if its header differs." }
        id_column: { type: string, example: B, description: "The orders' own ids." }
        amount_column: { type: string }
        refund_column: { type: string, description: "Refunds to take off the amounts. Found in a Shopify export. In another file that shows a refund it is needed, and takes 'none'." }
        currency: { type: string, description: "The ISO 4217 code of amounts that name none, or only a sign such as $." }
        currency_column: { type: string, description: "Found by its header unless given. Takes 'none'." }
        decimal_mark: { type: string, enum: [".", ","], description: "Settles an amount such as 1,200." }
        date_column: { type: string, description: "Found by its header or its cells unless given. Takes 'none'." }
        status_column: { type: string, description: "Leaves out orders that are unpaid, cancelled or refunded. Found by its header unless given. Takes 'none'." }
        paid_statuses: { type: string, description: "Further statuses that mean paid, separated by bars. A row with a status that Hopline does not know is left out." }
        amount_per: { type: string, enum: [order, item], description: "Whether the rows of one order each hold its total, or are added up. Needed where they may be items." }
        event: { type: string, default: purchase }
        dry_run: { type: boolean, description: "Record nothing." }
        sheet: { type: string, description: "This and the rest are as for a campaign." }
        header_row: { type: string }
        encoding: { type: string }
        delimiter: { type: string }
        tz: { type: string }
        date_order: { type: string, enum: [dmy, mdy] }
    OrdersReport:
      type: object
      required: [dry_run, matched, unmatched, repeated, refunded, clicked, not_clicked, reasons, errors, columns]
      properties:
        dry_run: { type: boolean }
        matched: { type: integer, description: "Orders of recipients." }
        unmatched: { type: integer, description: "The rows that are left out." }
        repeated: { type: integer, description: "Matched orders that had been recorded before, and stay as they were. 0 in a dry run." }
        refunded: { type: integer, description: "Orders that had been recorded and are now refunded or cancelled, wholly or in part. They are taken back." }
        clicked: { $ref: "#/components/schemas/Buyers" }
        not_clicked: { $ref: "#/components/schemas/Buyers" }
        reasons: { type: object, additionalProperties: { type: integer }, description: "The unmatched rows by code, such as not_a_recipient, before_campaign or repeated_order." }
        errors: { type: array, items: { $ref: "#/components/schemas/RowError" }, description: "The first 1,000 of them." }
        columns: { type: array, items: { $ref: "#/components/schemas/SheetColumn" } }
    Buyers:
      type: object
      required: [recipients, conversions, revenue]
      properties:
        recipients: { type: integer }
        conversions: { type: integer }
        revenue: { $ref: "#/components/schemas/Revenue" }
    ABTest:
      type: object
      required: [metric, variants, ahead, summary, winner]
      properties:
        metric: { type: string, enum: [clicked, converted] }
        ahead: { type: string, description: "The variant that beats every other by more than chance. Empty while it is too early to tell." }
        summary: { type: string, description: "The same in words." }
        winner: { type: string, description: "The variant that everyone is sent to, or empty." }
        variants:
          type: array
          items:
            type: object
            required: [name, trials, successes, rate, low, high]
            properties:
              name: { type: string, description: "For a link, the variant's id." }
              url: { type: string }
              trials: { type: integer, description: "Recipients, or a link's visitors." }
              successes: { type: integer }
              rate: { type: number }
              low: { type: number, description: "With `high`, the rate's 95% Wilson interval." }
              high: { type: number }
    Winner:
      type: object
      required: [variant]
      properties:
        variant: { type: string, description: "Its `name` in the A/B test." }
    NewShare:
      type: object
      description: Give one of `campaign`, `group` and `code`.
      properties:
        campaign: { type: string }
        group: { type: string }
        code: { type: string }
        domain: { type: string }
        columns: { type: array, nullable: true, maxItems: 5, items: { type: string }, description: "The campaign's columns to show results by." }
        password: { type: string, maxLength: 256 }
        expires_at: { type: string, format: date-time, nullable: true }
    SharedReport:
      type: object
      required: [id, name, has_password, account_name, created_at, expires_at, opened_at]
      properties:
        id: { type: string }
        url: { type: string }
        name: { type: string }
        campaign: { type: string }
        group: { type: string }
        code: { type: string }
        domain: { type: string }
        columns: { type: array, items: { type: string } }
        has_password: { type: boolean }
        account_name: { type: string }
        created_at: { type: string, format: date-time }
        expires_at: { type: string, format: date-time, nullable: true }
        opened_at: { type: string, format: date-time, nullable: true, description: "When it was last opened, to the hour." }
    SharedReportPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/SharedReport" } }
        next_cursor: { type: string, description: Empty on the last page. }
    FollowUpRequest:
      type: object
      description: >-
        Takes any option of a new campaign that should differ, except those for reading the file.
        An empty or null one is taken away.
      required: [who]
      additionalProperties: true
      properties:
        who: { type: string, enum: [not_clicked, clicked, not_converted] }
        event: { type: string, description: "For `not_converted`, the only event that counts, such as `purchase`." }
        name: { type: string, description: "The earlier campaign's with the wave's number, unless given." }
        message: { type: string, nullable: true }
        link: { type: array, nullable: true, items: { type: string }, description: "NAME=TEMPLATE for each. They replace all of the earlier links." }
        variants: { type: array, nullable: true, items: { type: object } }
        rules: { type: array, nullable: true, items: { type: object } }
        expires_at: { type: string, nullable: true, description: "Needed if the earlier one has passed. It replaces a column of dates too." }
    RewriteRequest:
      type: object
      required: [find, replace]
      properties:
        find: { type: string, description: "Literal text." }
        replace: { type: string }
        dry_run: { type: boolean }
    RewriteSample:
      type: object
      required: [short_url, before, after]
      properties:
        short_url: { type: string }
        before: { type: string }
        after: { type: string }
        error: { type: string }
    Rewrite:
      type: object
      required: [matched]
      properties:
        id: { type: string, description: "Absent in a dry run." }
        group: { type: string }
        find: { type: string }
        replace: { type: string }
        winner: { type: string, description: "In place of `find` and `replace`, the variant that it sends everyone to." }
        campaign: { type: string, description: "The campaign to whose links it is confined, if any." }
        import: { type: string, description: "The import to whose links it is confined, if any." }
        state: { type: string, enum: [running, done, failed, undoing, undone] }
        matched: { type: integer }
        changed: { type: integer }
        skipped: { type: integer, description: "Links whose result became invalid after it was checked." }
        restored: { type: integer, description: "Links that the undo put back." }
        error: { type: string }
        created_at: { type: string, format: date-time }
        dry_run: { type: boolean }
        invalid: { type: integer, description: "In a dry run, the results that are not allowed." }
        samples: { type: array, items: { $ref: "#/components/schemas/RewriteSample" }, description: "In a dry run, the first changes, invalid ones first." }
    CampaignList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Campaign" } }
        next_cursor: { type: string, description: Empty on the last page. }
    ImportList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Import" } }
        next_cursor: { type: string, description: Empty on the last page. }
    RewriteList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Rewrite" } }
        next_cursor: { type: string, description: Empty on the last page. }
    Domain:
      type: object
      required: [host, unicode_host, base_url, default, workspace, ignore_case, root_url, not_found_url, created_at]
      properties:
        host: { type: string, description: Lower-case punycode. }
        unicode_host: { type: string }
        base_url: { type: string }
        default: { type: boolean, description: Every workspace may use the default domain. }
        workspace: { type: string, nullable: true }
        ignore_case: { type: boolean }
        root_url: { type: string, nullable: true }
        not_found_url: { type: string, nullable: true }
        created_at: { type: string, format: date-time }
    Certificate:
      type: object
      required: [state, issuer, expires_at, problem, retry_at]
      properties:
        state:
          type: string
          enum: [valid, expiring, expired, pending, failed, not_covered, unmanaged]
          description: >-
            `expiring` is within ten days. `not_covered` means that `--tls-cert` lacks the name and there is
            no ACME, and `unmanaged` that Hopline itself serves no HTTPS for the domain.
        issuer: { type: string, nullable: true }
        expires_at: { type: string, format: date-time, nullable: true }
        problem: { type: string, nullable: true, description: Why the last order or renewal failed. }
        retry_at: { type: string, format: date-time, nullable: true }
    DomainFile:
      type: object
      required: [path, url, content_type, size, updated_at]
      properties:
        path: { type: string }
        url: { type: string }
        content_type: { type: string, description: The type with which it is served. }
        size: { type: integer, format: int64 }
        updated_at: { type: string, format: date-time }
    DomainFilePage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/DomainFile" } }
        next_cursor: { type: string, description: Always empty. }
    DomainPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Domain" } }
        next_cursor: { type: string, description: Empty on the last page. }
    NewDomain:
      type: object
      required: [host]
      properties:
        host: { type: string, description: "A host name, not an IP address." }
        ignore_case: { type: boolean, description: Whether its codes ignore case. It never changes. }
        base_url: { type: string, nullable: true, description: What its short URLs start with. It defaults to the scheme and port of the default domain. }
        workspace: { type: string, nullable: true, description: The workspace that may make links on it. A new domain goes to yours. Links made earlier go on working. }
        root_url: { type: string, nullable: true, description: Where `/` redirects. }
        not_found_url: { type: string, nullable: true, description: Where unknown codes redirect. }
    DomainChange:
      type: object
      properties:
        base_url: { type: string, nullable: true, description: What its short URLs start with. It defaults to the scheme and port of the default domain. }
        workspace: { type: string, nullable: true, description: The workspace that may make links on it. A new domain goes to yours. Links made earlier go on working. }
        root_url: { type: string, nullable: true, description: Where `/` redirects. }
        not_found_url: { type: string, nullable: true, description: Where unknown codes redirect. }
    Role:
      type: string
      enum: [viewer, editor, owner]
    Person:
      type: object
      required: [value]
      properties:
        value: { type: string, description: One phone number or one e-mail address. }
    PersonRow:
      type: object
      required: [campaign, campaign_name, row, columns, cells, links]
      properties:
        campaign: { type: string }
        campaign_name: { type: string }
        row: { type: integer, description: Its number in a spreadsheet program. }
        columns: { type: array, items: { type: string }, description: "The header, or else the letter, of each cell." }
        cells: { type: array, items: { type: string } }
        message: { type: string }
        links:
          type: array
          items:
            type: object
            required: [short_url, code, url, state, clicks, first_click, last_click]
            properties:
              name: { type: string }
              short_url: { type: string }
              code: { type: string }
              url: { type: string, description: Empty once the link has been deleted for good. }
              state: { type: string }
              clicks: { type: integer }
              first_click: { type: string, format: date-time, nullable: true }
              last_click: { type: string, format: date-time, nullable: true }
    ErasedRows:
      type: object
      required: [erased]
      properties:
        erased: { type: integer, description: The number of rows. }
    Workspace:
      type: object
      required: [id, name, time_zone, default_group, created_at, viewers_see_recipients, erase_after_days]
      properties:
        viewers_see_recipients: { type: boolean }
        erase_after_days: { type: integer, description: 0 for never. }
        id: { type: string }
        name: { type: string }
        time_zone: { type: string, nullable: true, description: Null while it follows the server's `--visitor-zone`. }
        default_group: { type: string }
        created_at: { type: string, format: date-time }
    WorkspacePage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Workspace" } }
        next_cursor: { type: string, description: Empty on the last page. }
    WorkspaceName:
      type: object
      required: [name]
      properties:
        name: { type: string, maxLength: 200 }
        time_zone: { type: string, description: "An IANA name, such as Asia/Shanghai. Without it, the server's `--visitor-zone`." }
    WorkspaceChange:
      type: object
      properties:
        name: { type: string, maxLength: 200 }
        time_zone: { type: string, nullable: true, description: "The IANA zone of visitors' days, reports and the dates in sheets. Null follows the server's `--visitor-zone`." }
        viewers_see_recipients: { type: boolean, description: "Give viewers and read-only keys a campaign's rows and links, and not only its totals." }
        erase_after_days: { type: integer, minimum: 0, maximum: 3650, description: "Erase the recipients of campaigns that are older, existing ones too, and keep nothing. 0 is never." }
    Membership:
      type: object
      required: [id, name, role]
      properties:
        id: { type: string, description: The workspace. }
        name: { type: string }
        role: { $ref: "#/components/schemas/Role" }
    MembershipPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Membership" } }
        next_cursor: { type: string, description: Empty on the last page. }
    Member:
      type: object
      required: [id, name, role, disabled, created_at]
      properties:
        id: { type: string, description: The account. }
        name: { type: string }
        role: { $ref: "#/components/schemas/Role" }
        disabled: { type: boolean }
        created_at: { type: string, format: date-time }
    MemberPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Member" } }
        next_cursor: { type: string, description: Empty on the last page. }
    NewOwner:
      type: object
      required: [name]
      properties:
        name: { type: string, description: "An account, which need not be a member yet.", example: ACCOUNT_NAME }
    MemberChange:
      type: object
      required: [role]
      properties:
        role: { $ref: "#/components/schemas/Role" }
    Invitation:
      type: object
      required: [id, workspace, role, note, created_at, expires_at]
      properties:
        mailed: { type: boolean, description: "With `email`: whether the mail server took the message." }
        id: { type: string }
        workspace: { type: string }
        role: { $ref: "#/components/schemas/Role" }
        note: { type: string }
        token: { type: string }
        url: { type: string }
        created_at: { type: string, format: date-time }
        expires_at: { type: string, format: date-time }
    InvitationPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Invitation" } }
        next_cursor: { type: string, description: Empty on the last page. }
    NewInvitation:
      type: object
      required: [role]
      properties:
        role: { $ref: "#/components/schemas/Role" }
        note: { type: string, maxLength: 200, description: Whom it is for. }
        email: { type: string, maxLength: 254, description: "Where to mail the link. Needs `--smtp`." }
        language: { type: string, description: "Of the mail: `en` or `zh`. The default follows `Accept-Language`." }
    Token:
      type: object
      required: [token]
      properties:
        token: { type: string }
    Event:
      type: object
      required: [at, account, account_name, key, action, subject, detail]
      properties:
        at: { type: string, format: date-time }
        account: { type: string, nullable: true, description: Null for Hopline itself and its command line. }
        account_name: { type: string }
        key: { type: string, nullable: true, description: The id of the key that was used. }
        action: { type: string, description: Such as `link.update`. }
        subject: { type: string }
        detail: { type: string }
    EventPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Event" } }
        next_cursor: { type: string, description: Empty on the last page. }
    Key:
      type: object
      required: [id, name, hint, account, account_name, read_only, admin, suspended, created_at, expires_at, last_used_at]
      properties:
        id: { type: string }
        name: { type: string }
        key: { type: string, description: The secret. }
        hint: { type: string, description: How the secret starts. }
        account: { type: string }
        account_name: { type: string }
        read_only: { type: boolean, description: Also true while its account is a viewer. }
        conversions_only: { type: boolean }
        admin: { type: boolean, description: False while its account is no administrator. }
        suspended: { type: boolean, description: True while its account is disabled. }
        workspace_key: { type: boolean, description: "It belongs to the workspace, and `account` only made it." }
        created_at: { type: string, format: date-time }
        expires_at: { type: string, format: date-time, nullable: true }
        last_used_at: { type: string, format: date-time, nullable: true, description: To within a minute. }
    KeyPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Key" } }
        next_cursor: { type: string, description: Empty on the last page. }
    NewKey:
      type: object
      required: [name]
      properties:
        name: { type: string, maxLength: 200 }
        read_only: { type: boolean, description: A viewer must set it. }
        workspace_key: { type: boolean, description: "For owners: the key is an editor, or if read-only a viewer, whatever becomes of you." }
        conversions_only: { type: boolean, description: "The key can record, list and delete conversions, and gets 403 everywhere else." }
        admin: { type: boolean, description: "For administrators: the key may do all that your session may." }
        expires_at: { type: string, format: date-time, nullable: true }
    Signup:
      type: object
      required: [name, password]
      properties:
        name: { type: string, description: "An e-mail address or a plain name, of up to 254 bytes. Case is ignored." }
        password: { type: string, format: password, minLength: 10, description: "Up to 1,024 bytes." }
        workspace: { type: string, maxLength: 200, description: The name of your workspace; unused with an invitation. }
        time_zone: { type: string, description: The IANA zone of your workspace; unused with an invitation. }
        token: { type: string }
        captcha: { type: string }
    Login:
      type: object
      required: [name, password]
      properties:
        code: { type: string, description: "Of the authenticator app, or a recovery code." }
        name: { type: string }
        password: { type: string, format: password }
        captcha: { type: string }
    SignedIn:
      type: object
      required: [account, expires_at]
      properties:
        second_factor_required: { type: boolean, description: The session can do nothing but set up a second factor. }
        account: { $ref: "#/components/schemas/Account" }
        expires_at: { type: string, format: date-time }
    NameCheck:
      type: object
      required: [free]
      properties:
        free: { type: boolean }
    Challenge:
      type: object
      required: [algorithm, challenge, max_number, salt, signature]
      properties:
        algorithm: { type: string, enum: [SHA-256] }
        challenge: { type: string }
        max_number: { type: integer, format: int64 }
        salt: { type: string }
        signature: { type: string }
    Caller:
      type: object
      required: [id, name, admin, read_only, workspace]
      properties:
        id: { type: string }
        name: { type: string }
        admin: { type: boolean }
        read_only: { type: boolean }
        workspace: { type: string, nullable: true, description: Null for an account that has none. }
        role: { $ref: "#/components/schemas/Role" }
    Proof:
      type: object
      properties:
        current_password: { type: string, format: password }
        code: { type: string, description: "Of the authenticator app, or a recovery code." }

    Authenticator:
      type: object
      required: [secret, url]
      properties:
        secret: { type: string, description: In base32. }
        url: { type: string, description: "An `otpauth:` URL, for a QR code." }

    RecoveryCodes:
      type: object
      required: [recovery_codes]
      properties:
        recovery_codes: { type: array, items: { type: string } }

    ResetRequest:
      type: object
      required: [name]
      properties:
        name: { type: string, maxLength: 254, description: "The account's name, which must be an e-mail address." }
        language: { type: string, description: "Of the mail: `en` or `zh`. The default follows `Accept-Language`." }

    ResetUse:
      type: object
      required: [token, new_password]
      properties:
        token: { type: string }
        new_password: { type: string, format: password, minLength: 10 }

    ResetLink:
      type: object
      required: [token, url, expires_at]
      properties:
        token: { type: string }
        url: { type: string }
        expires_at: { type: string, format: date-time }

    PasswordChange:
      type: object
      required: [current_password, new_password]
      properties:
        current_password: { type: string, format: password }
        new_password: { type: string, format: password, minLength: 10 }
    Session:
      type: object
      required: [id, current, address, user_agent, created_at, expires_at]
      properties:
        id: { type: string }
        current: { type: boolean }
        address: { type: string }
        user_agent: { type: string }
        created_at: { type: string, format: date-time }
        expires_at: { type: string, format: date-time }
    SessionPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Session" } }
        next_cursor: { type: string, description: Empty on the last page. }
    Account:
      type: object
      required: [id, name, admin, disabled, second_factor, single_sign_on, created_at]
      properties:
        second_factor: { type: boolean }
        single_sign_on: { type: boolean, description: It is tied to someone at the sign-in provider. }
        id: { type: string }
        name: { type: string }
        admin: { type: boolean }
        disabled: { type: boolean }
        created_at: { type: string, format: date-time }
    AccountPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Account" } }
        next_cursor: { type: string, description: Empty on the last page. }
    AccountChange:
      type: object
      properties:
        admin: { type: boolean }
        disabled: { type: boolean, description: "Ends its sessions, and suspends its keys and invitations. Its links go on working." }
    Ban:
      type: object
      required: [id, cidr, reason, automatic, created_at, expires_at]
      properties:
        id: { type: string }
        cidr: { type: string }
        reason: { type: string }
        automatic: { type: boolean, description: "An automatic ban stops no redirect, and no right key or password." }
        created_at: { type: string, format: date-time }
        expires_at: { type: string, format: date-time, nullable: true }
    InstallationStatus:
      type: object
      required: [warnings, total, processes, hot_links]
      properties:
        warnings: { type: array, items: { $ref: "#/components/schemas/StatusWarning" } }
        total: { $ref: "#/components/schemas/StatusFigures" }
        processes: { type: array, items: { $ref: "#/components/schemas/StatusProcess" } }
        hot_links: { type: array, items: { $ref: "#/components/schemas/HotLink" } }
    StatusWarning:
      type: object
      required: [code, server]
      properties:
        code: { type: string, description: "Such as database_went_back, replica_passed_over, kafka_missing_replicas or untrusted_proxy." }
        server: { type: string, description: "The database server that it concerns, or empty." }
    StatusFigures:
      type: object
      description: "Counts run from the start of each process."
      required: [requests, requests_per_second, lookups, cached_links, spool_backlog_bytes, dropped_clicks, consumer_lag_messages, consumer_lag_seconds, memory_bytes]
      properties:
        requests: { type: integer, format: int64, description: Requests for short links. }
        requests_per_second: { type: number }
        lookups: { type: object, additionalProperties: { type: integer, format: int64 }, description: "Look-ups, by the layer that answered." }
        cached_links: { type: integer, format: int64 }
        spool_backlog_bytes: { type: integer, format: int64 }
        dropped_clicks: { type: integer, format: int64 }
        consumer_lag_messages: { type: integer, format: int64 }
        consumer_lag_seconds: { type: number }
        memory_bytes: { type: integer, format: int64 }
    StatusProcess:
      type: object
      required: [name, roles, version, started_at, reported_at, silent, figures]
      properties:
        name: { type: string }
        roles: { type: array, items: { type: string } }
        version: { type: string }
        started_at: { type: string, format: date-time }
        reported_at: { type: string, format: date-time }
        silent: { type: boolean, description: It has not reported for 20 seconds. }
        figures: { $ref: "#/components/schemas/StatusFigures" }
    HotLink:
      type: object
      required: [domain, code, requests]
      properties:
        domain: { type: string }
        code: { type: string }
        requests: { type: integer, format: int64, description: In the last minute. }
    BanPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Ban" } }
        next_cursor: { type: string, description: Empty on the last page. }
    NewBan:
      type: object
      required: [cidr]
      properties:
        cidr: { type: string, description: "An address, or a range such as 203.0.113.0/24." }
        reason: { type: string, maxLength: 200 }
        expires_at: { type: string, format: date-time, nullable: true }
    BlockedHost:
      type: object
      required: [host, reason, created_at]
      properties:
        host: { type: string }
        reason: { type: string }
        created_at: { type: string, format: date-time }
    BlockedHostPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/BlockedHost" } }
        next_cursor: { type: string, description: Empty on the last page. }
    BlockedLink:
      type: object
      required: [short_url, code, domain, url, workspace, blocked_at, blocked_by]
      properties:
        short_url: { type: string }
        code: { type: string }
        domain: { type: string }
        url: { type: string }
        workspace: { type: string }
        blocked_at: { type: string, format: date-time }
        blocked_by: { type: string, nullable: true, description: An account; null for a link that was imported blocked. }
    BlockedLinkPage:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/BlockedLink" } }
        next_cursor: { type: string, description: Empty on the last page. }
    NewBlockedHost:
      type: object
      required: [host]
      properties:
        host: { type: string }
        reason: { type: string, maxLength: 200 }
