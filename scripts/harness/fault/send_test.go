package fault

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	// A send is large enough for nodes to load it, and has sections that one fix each
	// changes, which are too large for the edit log to name their links.
	sendSections, sectionLinks = 24, 20
	// Between fixes there are visits enough for a node to load the send again.
	fixPause, sendVisitPause = 3 * time.Second, 15 * time.Millisecond
)

// sender has a send going, and edits, deletes and fixes its links in the middle.
type sender struct {
	writer
	sent    atomic.Pointer[[]Write] // the creates of the latest send
	sends   int
	section int // the next to be changed
}

func (s *sender) open(node *rig.Process, random *rand.Rand) {
	if sent := s.sent.Load(); sent != nil {
		s.visit(node, (*sent)[random.IntN(len(*sent))].Code)
	}
}

var servedFromRuns = regexp.MustCompile(`hopline_redirect_lookups_total\{layer="run"\} [1-9]`)

func (s *sender) step(random *rand.Rand) {
	if s.sent.Load() == nil || s.section == sendSections {
		s.begin()
		return
	}
	if answer, err := s.nodes[random.IntN(len(s.nodes))].TryOps("/metrics"); err == nil && servedFromRuns.Match(answer.Body) {
		s.fromRuns.Store(true)
	}
	links := (*s.sent.Load())[s.section*sectionLinks:][:2*sectionLinks]
	url := s.newURL()
	s.send(Write{Kind: Edit, Code: links[0].Code, URL: url}, http.MethodPatch, rig.LinkPath(links[0].Code), rig.JSON{"url": url})
	s.send(Write{Kind: Delete, Code: links[1].Code}, http.MethodDelete, rig.LinkPath(links[1].Code), nil)
	// Opened before the fix, which would void their run anyway.
	time.Sleep(Freshness + visitPause)
	for _, node := range s.nodes {
		s.visit(node, links[0].Code)
		s.visit(node, links[1].Code)
	}
	s.fix(s.section+1, links[sectionLinks:])
	s.section += 2
}

func (s *sender) folder(section int, state string) string {
	return fmt.Sprintf("/send/%d/%d/%s/", s.sends, section, state)
}

// begin chooses the codes, so that they are known even if the answer is lost.
func (s *sender) begin() {
	s.sends, s.section = s.sends+1, 0
	creates, drafts := make([]Write, sendSections*sectionLinks), []rig.JSON{}
	for i := range creates {
		code, url := fmt.Sprint("send-", s.sends, "-", i), fmt.Sprint("https://Example.com", s.folder(i/sectionLinks, "old"), "c%2b?u=", i)
		creates[i] = Write{Span: Span{Start: s.now()}, Kind: Create, Code: code, URL: url}
		drafts = append(drafts, rig.JSON{"group": s.sendGroup, "code": code, "url": url})
	}
	var made struct{ Results []rig.BatchResult }
	if answer, err := s.api.Try(http.MethodPost, "/api/v1/links/batch", rig.JSON{"links": drafts}); err == nil {
		_ = json.Unmarshal(answer.Body, &made) // anything else leaves the outcome unknown
	}
	for i := range creates {
		if creates[i].End = s.now(); i < len(made.Results) && made.Results[i].Link != nil {
			creates[i].Status = http.StatusCreated
		}
		s.record(creates[i])
	}
	s.sent.Store(&creates)
}

// fix counts as acknowledged once its job is done. Until then it may take effect at any time.
// It is waited for even when the clients stop, so that a run with no faults has no unknown outcome.
func (s *sender) fix(section int, links []Write) {
	old, fixed := s.folder(section, "old"), s.folder(section, "new")
	span, rewrites := Span{Start: s.now()}, "/api/v1/groups/"+s.sendGroup+"/rewrites"
	var job struct {
		ID, State string
		Changed   int
	}
	answer, err := s.api.Try(http.MethodPost, rewrites, rig.JSON{"find": old, "replace": fixed})
	for s.now()-span.Start < rig.Patience {
		if err == nil && answer.Status/100 == 2 {
			_ = json.Unmarshal(answer.Body, &job) // anything else leaves the outcome unknown
		}
		if job.State != "running" {
			break
		}
		time.Sleep(writePause)
		answer, err = s.api.Try(http.MethodGet, rewrites+"/"+job.ID, nil)
	}
	span.End = s.now()
	for _, l := range links {
		edit := Write{Span: span, Kind: Edit, Code: l.Code, URL: strings.Replace(l.URL, old, fixed, 1)}
		if job.State == "done" && job.Changed == len(links) {
			edit.Status = http.StatusOK
		}
		s.record(edit)
	}
}
